//! Starts and ends program units, the procedures that they contain, and interface bodies.

use std::mem::take;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::Span;

use super::nester::{Nester, OpenDefinition};
use crate::syntax::ast::*;

impl Nester {
    /// Makes room for a unit, inside the open one if it can stand there.
    pub(super) fn start_unit(&mut self, kind: UnitKind, span: Span) {
        let is_procedure =
            matches!(kind, UnitKind::Subroutine | UnitKind::Function | UnitKind::ModuleProcedure);
        if is_procedure
            && matches!(self.frame.kind(), UnitKind::Module | UnitKind::Submodule)
            && !self.can_host()
        {
            self.error(span, "a module's procedures must follow `CONTAINS`", "put `CONTAINS` before this");
            self.close_unended_definition(Some(span));
            self.frame.unit.contains = Some(span);
        }
        if self.frame.started && !(is_procedure && self.can_host()) {
            let is_outermost = self.hosts.is_empty() && is_procedure;
            let help = if is_outermost {
                "put an `END` or a `CONTAINS` before it"
            } else {
                "put an `END` before it"
            };
            self.error(span, "this starts a program unit inside another", help);
            self.end_unit();
            while self.frame.started && !is_procedure {
                self.end_unit();
            }
        }
        if self.frame.started {
            let own = self.frame.own_comments;
            let comments = self.frame.unit.comments.split_off(own);
            self.hosts.push(take(&mut self.frame));
            self.frame.unit.comments = comments;
        }
    }

    fn can_host(&self) -> bool {
        self.frame.unit.contains.is_some() || self.frame.is_in_interface()
    }

    pub(super) fn header(&mut self, header: Header, span: Span) {
        let Prefixes { recursive, non_recursive, pure, impure, .. } = header.prefixes;
        if (recursive && non_recursive) || (pure && impure) {
            self.error(span, "two prefixes of this procedure contradict each other", "keep one of them");
        }
        if let (UnitKind::Subroutine, Some(result)) = (header.kind, &header.result) {
            self.error(result.span, "a subroutine has no result", "remove `RESULT`, or make it a function");
        }
        self.frame.unit.header = Some(header);
    }

    pub(super) fn contains(&mut self, span: Span) {
        self.close_unended(0, Some(span));
        let is_nested = self.hosts.last().is_some_and(|host| {
            host.is_in_interface() || !matches!(host.kind(), UnitKind::Module | UnitKind::Submodule)
        });
        if is_nested || self.frame.kind() == UnitKind::BlockData {
            self.error(span, "this unit cannot contain procedures", "put them beside it, or in a module");
        }
        self.frame.unit.contains = Some(span);
    }

    pub(super) fn end_statement(
        &mut self,
        kind: Option<UnitKind>,
        name: Option<Name>,
        label: Option<Label>,
        span: Span,
    ) {
        let is_meant = |own: UnitKind| kind.is_none_or(|kind| kind == own);
        if !is_meant(self.frame.kind()) && self.hosts.last().is_some_and(|host| is_meant(host.kind())) {
            let word = self.frame.kind().word();
            let first = self.frame.unit.header.as_ref().and_then(|header| header.name.as_ref());
            self.never_ended(
                word,
                first.map_or(span, |name| name.span),
                format!("add `END {word}`"),
                Some(span),
            );
            self.end_unit();
            self.frame.unit.span = self.frame.unit.span.to(span);
        }
        self.close_unended(0, Some(span));
        self.define(label, Target::Executable);
        let header = self.frame.unit.header.as_ref();
        let (own, expected) = (self.frame.kind(), header.and_then(|header| header.name.as_ref()));
        if let Some(kind) = kind.filter(|&kind| kind != own) {
            let message = format!("this `END {}` ends a `{}`", kind.word(), own.word());
            self.error(span, message, format!("write `END {}`", own.word()));
        } else if let Some(name) =
            name.filter(|name| expected.is_none_or(|expected| expected.text != name.text))
        {
            self.error(
                name.span,
                format!("this program unit is not named `{}`", name.text),
                "repeat its name, or give none",
            );
        }
        self.end_unit();
    }

    fn end_unit(&mut self) {
        self.close_unended_definition(None);
        self.close_unended(0, None);
        let ended = std::mem::replace(&mut self.frame, self.hosts.pop().unwrap_or_default());
        let unit = Unit { layout: UnitLayout { form: self.form, ..ended.tracker.layout }, ..ended.unit };
        if self.frame.started {
            let host = &mut self.frame.tracker.layout.span;
            *host = host.to(unit.layout.span);
        }
        match &mut self.frame.definition {
            Some(OpenDefinition { declaration: Declaration::Interface(interface), .. }) => {
                interface.bodies.push(unit)
            }
            _ if self.frame.started => self.frame.unit.contained.push(unit),
            _ => self.file.units.push(unit),
        }
    }

    /// If the file was not read whole, the unit that is open is left out.
    pub fn finish(mut self, is_whole: bool, diagnostics: &mut Vec<Diagnostic>) -> File {
        if is_whole {
            self.end_file();
        }
        diagnostics.append(&mut self.diagnostics);
        self.file
    }

    fn end_file(&mut self) {
        self.drop_directive();
        if self.frame.started {
            let span = self.frame.unit.span;
            self.error(
                Span { start: span.end.saturating_sub(1), ..span },
                "the file ends inside a program unit",
                "add `END`",
            );
            while self.frame.started {
                self.end_unit();
            }
            return;
        }
        self.close_unended(0, None);
        let Unit { body, specification, .. } = take(&mut self.frame.unit);
        for span in
            body.iter().map(|node| node.span).chain(specification.placements.iter().map(|each| each.1.span))
        {
            self.error(span, "this directive is in no program unit", "move it before the `END`");
        }
    }
}
