//! Resolves the names and words of directives, and checks what can be seen from one directive.

use std::collections::HashMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Class, DimDistribution, Distribution, Mapping, Partition, ReduceOp, Side, Type, print};

use super::failure::{Checked, REPORTED, fail};
use super::names::MOST_CANDIDATES;
use super::resolver::Resolver;
use crate::sema::expr::Expr;
use crate::sema::ids::{ScopeId, SymbolId};
use crate::sema::scope::SymbolTable;
use crate::sema::stmt::{LoopDirective, Range, Reduction, Section, Sharing};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;
use crate::syntax::directive::{CLAUSES, MAPPINGS, PARTITIONS, nearest, unknown_word};
use crate::types::INTEGER;

const OPERATORS: &[&str] = &[
    "sum", "product", "max", "min", "and", "or", "xor", "iand", "ior", "ieor", "eqv", "neqv", "maxloc",
    "minloc",
];

/// The meaning of a word, given the words that may stand there and theirs.
fn choose<T: Copy>(word: &ast::Name, what: &str, known: &[&str], meanings: &[T]) -> Checked<T> {
    match known.iter().position(|known| *known == word.text) {
        Some(index) => Ok(meanings[index]),
        None => Err(unknown_word(&word.text, word.span, what, known).into()),
    }
}

/// The error for a mapping that needs a torus axis which an earlier one has taken.
pub fn axis_twice(span: Span, mapping: Mapping, earlier: Span, used: Mapping) -> Diagnostic {
    let [mapping, used] = [mapping, used].map(|mapping| format!("{mapping:?}").to_uppercase());
    Diagnostic::error(span, format!("`{mapping}` uses a torus axis for the second time"))
        .with_label(earlier, format!("`{used}` uses it here"))
        .with_help("make one ROWWISE and the other COLWISE, or keep only one of them; RING uses both axes")
}

impl<'a> Resolver<'a> {
    pub fn data_directives(&mut self, specification: &'a ast::Specification) {
        for (class, placement) in &specification.placements {
            self.attempt_at(placement.span, |this| {
                let symbol = this.named_variable(&placement.array, *class != Class::Local)?;
                this.placement(symbol, *class, placement)
            });
        }
    }

    /// Those in the definition of a type, whose components are in `scope`.
    pub fn component_directives(&mut self, scope: ScopeId, components: &'a ast::Specification) {
        for (class, placement @ ast::Placement { array, span, .. }) in &components.placements {
            self.attempt_at(*span, |this| {
                let Some(symbol) = this.symbols.own(scope, &array.text) else {
                    let help = "declare it in the type, or take it out of the directive";
                    return fail(array.span, format!("this type has no component `{}`", array.text), help);
                };
                this.record(Referent::Symbol(symbol), Role::Use, array.span);
                if *class != Class::Local && this.symbols[symbol].rank == 0 {
                    return this.misuse(symbol, array.span, "an array");
                }
                if *class != Class::Local && !this.symbols[symbol].attributes.described {
                    let message = format!("`{}` is replicated on every PE: its size is fixed", array.text);
                    let warning = Diagnostic::warning(*span, message);
                    this.diagnostics.push(warning.with_help("make the component ALLOCATABLE"));
                }
                this.placement(symbol, *class, placement)
            });
        }
    }

    /// Those of `HOST` and `PURE`.
    pub fn foreign_names(&mut self) {
        for name in &self.tree.foreign_names {
            let routine = self.procedure_in(SymbolTable::GLOBAL, &name.text, name.span);
            self.record(Referent::Symbol(routine), Role::Use, name.span);
            if let Some(id) = self.find(&name.text).filter(|&id| self.symbols[id].rank > 0) {
                self.attempt_at(name.span, |this| this.misuse::<()>(id, name.span, "a routine"));
            }
        }
    }

    fn placement(
        &mut self,
        symbol: SymbolId,
        class: Class,
        ast::Placement { array, per_dim, span }: &'a ast::Placement,
    ) -> Checked<()> {
        let rank = self.symbols[symbol].rank;
        let per_dim = match (class, per_dim) {
            (Class::Local, None) if rank == 0 => return Ok(()),
            (Class::Local, None) => vec![None; rank],
            (Class::Local, Some(_)) => {
                return fail(*span, "a `LOCAL` array is not distributed", "give only its name");
            }
            (_, None) => {
                let example = ["*, ".repeat(rank - 1), "SPLIT RING".to_owned()].concat();
                return fail(
                    *span,
                    "this does not say how to distribute the array",
                    format!("write it like `{}({example})`", array.text),
                );
            }
            (_, Some(written)) => {
                self.check_rank(symbol, written.len(), *span)?;
                self.distributions(written)?
            }
        };
        let distribution = &mut self.var_mut(symbol).distribution;
        if let Some(earlier) = distribution {
            let twice = Diagnostic::error(*span, format!("`{}` already has a data directive", array.text));
            return Err(twice.with_label(earlier.span, "given here").with_help("keep one of them").into());
        }
        *distribution = Some(Distribution { class, per_dim, span: *span });
        Ok(())
    }

    fn distributions(
        &mut self,
        written: &'a [Option<ast::DimDistribution>],
    ) -> Checked<Vec<Option<DimDistribution>>> {
        let mut used: Vec<(Mapping, Span)> = Vec::new();
        let mut resolve = |written: &'a ast::DimDistribution| {
            let distribution = self.distribution(written)?;
            if let Some(&(mapping, at)) =
                used.iter().find(|(mapping, _)| mapping.axes() & distribution.mapping.axes() != 0)
            {
                return Err(axis_twice(written.mapping.span, distribution.mapping, at, mapping).into());
            }
            used.push((distribution.mapping, written.mapping.span));
            Ok(distribution)
        };
        written.iter().map(|distribution| distribution.as_ref().map(&mut resolve).transpose()).collect()
    }

    fn distribution(
        &mut self,
        ast::DimDistribution { partition, block, mapping }: &'a ast::DimDistribution,
    ) -> Checked<DimDistribution> {
        let plain = choose(partition, "a partition", PARTITIONS, &[Partition::Split, Partition::Scatter(1)])?;
        let mapping =
            choose(mapping, "a mapping", MAPPINGS, &[Mapping::Rowwise, Mapping::Colwise, Mapping::Ring])?;
        let partition = match (plain, block) {
            (_, None) => plain,
            (Partition::Split, Some(block)) => {
                return fail(block.span, "`SPLIT` takes no block size", "`SCATTER(b)` deals blocks of b");
            }
            (_, Some(block)) => match self.constant_int(block)? {
                size @ 1.. => Partition::Scatter(size as u64),
                size => {
                    return fail(
                        block.span,
                        format!("`SCATTER` cannot deal blocks of {size}"),
                        "give a size of 1 or more",
                    );
                }
            },
        };
        Ok(DimDistribution { partition, mapping })
    }

    /// Whether a statement of the unit has the name.
    fn is_mentioned(&self, name: &ast::Name) -> bool {
        let all = || self.tree.mentions.iter().map(|mention| mention.name.text.as_str()).collect();
        self.units[&self.unit_scope].mentioned.get_or_init(all).contains(name.text.as_str())
    }

    /// A directive does not bring a variable into being, so a slip in a name is caught.
    fn named_variable(&mut self, name: &ast::Name, array: bool) -> Checked<SymbolId> {
        if self.find(&name.text).is_some() || (!array && self.is_mentioned(name)) {
            let id = self.symbol(name);
            return if array && self.symbols[id].rank == 0 {
                self.misuse(id, name.span, "an array")
            } else {
                self.variable(name)
            };
        }
        let variables = self.symbols.members(self.unit_scope).map(|(_, symbol)| symbol).take(MOST_CANDIDATES);
        let candidates =
            variables.filter(|symbol| symbol.variable().is_some() && (!array || symbol.rank > 0));
        let help = match nearest(&name.text, candidates.map(|symbol| symbol.name.as_str())) {
            Some(meant) if name.text.len() > 1 => format!("did you mean `{meant}`?"),
            _ => "declare it, or take it out of the directive".to_owned(),
        };
        let what = if array { "array" } else { "variable" };
        fail(name.span, format!("there is no {what} `{}` in this program unit", name.text), help)
    }

    pub fn sections(&mut self, written: &'a [ast::Section], of_arrays: bool) -> Checked<Vec<Section>> {
        written.iter().map(|section| self.section(section, of_arrays)).collect()
    }

    fn section(
        &mut self,
        ast::Section { name, list, span }: &'a ast::Section,
        array: bool,
    ) -> Checked<Section> {
        let symbol = self.named_variable(name, array || list.is_some())?;
        self.note_use(symbol, name.span);
        let ranges = match list {
            None => (0..self.symbols[symbol].rank).map(|_| Range::All).collect(),
            Some(list) => {
                self.check_rank(symbol, list.len(), *span)?;
                list.iter()
                    .enumerate()
                    .map(|(dim, item)| self.range(symbol, dim, item))
                    .collect::<Checked<_>>()?
            }
        };
        Ok(Section { symbol, ranges, span: *span })
    }

    fn range(&mut self, array: SymbolId, dim: usize, item: &'a ast::Expr) -> Checked<Range> {
        let ends = match &item.kind {
            ast::ExprKind::Star | ast::ExprKind::Range([None, None, None]) => return Ok(Range::All),
            ast::ExprKind::Range([first, last, None]) => [(first, Side::Lower), (last, Side::Upper)],
            ast::ExprKind::Range(_) => {
                return fail(item.span, "a section has no stride", "write `first:last`");
            }
            _ => return self.directive_index(item).map(Range::At),
        };
        let [first, last] = ends.map(|(end, side)| match end.as_deref().filter(|end| !end.is_star()) {
            Some(end) => self.directive_index(end),
            None => self.bound(array, dim, side, item.span),
        });
        Ok(Range::Between([first?, last?].into()))
    }

    fn directive_index(&mut self, written: &'a ast::Expr) -> Checked<Expr> {
        let mut unknown = None;
        written.names(&mut |name| {
            let is_known = self.find(&name.text).is_some()
                || self.is_mentioned(name)
                || Self::is_intrinsic_function(&name.text);
            unknown = unknown.or((!is_known).then_some(name));
        });
        unknown.map(|name| self.named_variable(name, false)).transpose()?;
        self.number(written, INTEGER)
    }

    /// Where the work goes. The first of several sections decides.
    pub fn home(&mut self, written: &'a [ast::Section]) -> Checked<Section> {
        self.sections(written, false)?.into_iter().next().ok_or(REPORTED)
    }

    pub fn loop_directive(&mut self, written: &'a ast::LoopDirective, span: Span) -> Checked<LoopDirective> {
        let sharing = match &written.sharing {
            ast::Sharing::Distributed(distribution) => Sharing::Distributed(self.distribution(distribution)?),
            ast::Sharing::On(sections) => Sharing::On(self.home(sections)?),
            ast::Sharing::Copy => Sharing::Copy,
        };
        let mut directive = LoopDirective {
            sharing,
            reductions: Vec::new(),
            private: Vec::new(),
            independent: false,
            threaded: false,
            from_openmp: false,
            span,
        };
        let mut named: HashMap<SymbolId, Span> = HashMap::new();
        for clause in &written.clauses {
            let word = choose(&clause.word, "a clause", CLAUSES, CLAUSES)?;
            let mut symbols = Vec::new();
            for name in &clause.names {
                let symbol = self.named_variable(name, false)?;
                if let Some(earlier) = named.insert(symbol, name.span) {
                    let twice =
                        Diagnostic::error(name.span, format!("`{}` is in the clauses twice", name.text));
                    return Err(twice.with_label(earlier, "first here").with_help("keep one of them").into());
                }
                self.note_use(symbol, name.span);
                symbols.push((symbol, name.span));
            }
            match (word, &clause.operator, symbols.is_empty()) {
                ("reduce", Some(operator), _) => {
                    directive.reductions.extend(self.reductions(operator, &symbols)?)
                }
                ("private", None, false) => {
                    directive.private.extend(symbols.iter().map(|&(symbol, _)| symbol))
                }
                ("independent", None, true) => directive.independent = true,
                _ => {
                    let help = "the clauses are written `REDUCE(SUM: s, t)`, `PRIVATE(w)` and `INDEPENDENT`";
                    return fail(
                        clause.span,
                        format!("this is not how `{}` is written", word.to_uppercase()),
                        help,
                    );
                }
            }
        }
        Ok(directive)
    }

    /// The reductions of a `REDUCE` that stands alone. `is_counted` says whether its loop has an integer variable.
    pub fn lone_clauses(&mut self, clauses: &'a [ast::Clause], is_counted: bool) -> Vec<Reduction> {
        let resolve = |this: &mut Self, clause: &'a ast::Clause| {
            let word = choose(&clause.word, "a clause", CLAUSES, CLAUSES)?;
            let Some(operator) = clause.operator.as_ref().filter(|_| word == "reduce") else {
                let help = "write it like `REDUCE(SUM: s, t)`; the other clauses follow a `LOOP`";
                return fail(clause.span, "this clause cannot stand alone", help);
            };
            let mut symbols = Vec::new();
            for name in &clause.names {
                let symbol = this.named_variable(name, false)?;
                this.note_use(symbol, name.span);
                symbols.push((symbol, name.span));
            }
            this.reductions(operator, &symbols)
        };
        if let Some(first) = clauses.first().filter(|_| !is_counted) {
            let warning = Diagnostic::warning(
                first.span,
                "this `REDUCE` has no effect: its loop has no integer variable",
            );
            self.diagnostics.push(warning.with_help("put it before the counted loop that makes the sum"));
        }
        let each =
            clauses.iter().filter_map(|clause| self.attempt_at(clause.span, |this| resolve(this, clause)));
        each.flatten().collect()
    }

    fn reductions(&mut self, operator: &ast::Name, symbols: &[(SymbolId, Span)]) -> Checked<Vec<Reduction>> {
        use ReduceOp::*;
        let op = choose(
            operator,
            "an operator of `REDUCE`",
            OPERATORS,
            &[Sum, Product, Max, Min, And, Or, Xor, And, Or, Xor, Xor, Xor, MaxLoc, MinLoc],
        )?;
        let (values, indices) =
            symbols.split_at(if matches!(op, MaxLoc | MinLoc) { 1 } else { symbols.len() });
        for &(symbol, span) in values {
            let (name, ty) = (&self.symbols[symbol].name, &self.var(symbol).ty);
            let (fits, takes) = match op {
                Sum | Product => (!matches!(ty, Type::Logical(_) | Type::Char | Type::Record(_)), "numbers"),
                And | Or | Xor => {
                    (matches!(ty, Type::Logical(_) | Type::Int(_)), "logical values, or the bits of integers")
                }
                _ => (matches!(ty, Type::Int(_) | Type::Real(_)), "integers and reals"),
            };
            if !fits {
                let (word, ty) = (operator.text.to_uppercase(), print::type_name(*ty).to_uppercase());
                return fail(
                    span,
                    format!("`{word}` cannot reduce `{name}`, which is {ty}"),
                    format!("it takes {takes}"),
                );
            }
        }
        if matches!(op, MaxLoc | MinLoc) && indices.is_empty() {
            let word = operator.text.to_uppercase();
            return fail(
                operator.span,
                format!("`{word}` needs a value and its indices"),
                format!("write `{word}: big, i, j`"),
            );
        }
        let indices: Vec<SymbolId> = indices.iter().map(|&(symbol, _)| symbol).collect();
        Ok(values
            .iter()
            .map(|&(symbol, span)| Reduction { op, symbol, indices: indices.clone(), span })
            .collect())
    }
}
