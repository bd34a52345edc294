//! Directives.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{LoopDirective, ReduceClause, Section, Sharing, StmtKind, Subscript};

use super::lowerer::Lowerer;
use crate::sema::{self, Range};

impl Lowerer<'_> {
    /// `None` after an error.
    pub fn section(&mut self, section: &sema::Section) -> Option<Section> {
        let (var, span) = (self.var(section.symbol), section.span);
        let (calls, subscripts) = self.capture(|this| {
            let subscript = |range: &Range| match range {
                Range::All => Subscript::All,
                Range::At(index) => Subscript::At(this.number(index)),
                Range::Between(ends) => Subscript::Range(this.number(&ends[0]), this.number(&ends[1])),
            };
            section.ranges.iter().map(subscript).collect()
        });
        if calls.is_empty() {
            return Some(Section { var, subscripts, span });
        }
        let error = Diagnostic::error(span, "a directive cannot call a function");
        self.diagnostics.push(error.with_help("assign its value to a variable beforehand"));
        None
    }

    pub fn emit_sections(&mut self, sections: &[sema::Section], directive: fn(Vec<Section>) -> StmtKind) {
        if let Some(sections) = sections.iter().map(|section| self.section(section)).collect() {
            self.code.emit(directive(sections));
        }
    }

    pub fn reductions(&mut self, reductions: &[sema::Reduction]) -> Vec<ReduceClause> {
        let clause = |reduction: &sema::Reduction| ReduceClause {
            op: reduction.op,
            var: self.var(reduction.symbol),
            indices: reduction.indices.iter().map(|&index| self.var(index)).collect(),
            span: reduction.span,
        };
        reductions.iter().map(clause).collect()
    }

    pub fn loop_directive(&mut self, directive: &sema::LoopDirective) -> Option<LoopDirective> {
        let sharing = match &directive.sharing {
            sema::Sharing::Distributed(distribution) => Sharing::Distributed(*distribution),
            sema::Sharing::On(section) => Sharing::On(self.section(section)?),
            sema::Sharing::Copy => Sharing::Copy,
        };
        let reductions = self.reductions(&directive.reductions);
        let private = directive.private.iter().map(|&symbol| self.var(symbol)).collect();
        Some(LoopDirective {
            sharing,
            reductions,
            private,
            independent: directive.independent,
            threaded: directive.threaded,
            from_openmp: directive.from_openmp,
            quiet: false,
            tentative: None,
            span: directive.span,
        })
    }
}
