//! Gives each statement to what is open, and checks that it may stand there.

use oxyc_ir::source::{Sources, Span};

use super::nester::Nester;
use crate::syntax::ast::*;

impl Nester {
    /// Gives `None` when a limit is passed, and the file must be left.
    pub fn statement(
        &mut self,
        Statement { label, kind, span, mentions }: Statement,
        sources: &Sources,
    ) -> Option<()> {
        self.note(&kind, span);
        let in_block = self.frame.open.iter().any(|block| matches!(block.opening, Opening::Block));
        self.frame.tracker.note(&kind, span, in_block, sources, self.source);
        self.frame.unit.mentions.extend(mentions);
        let Some(kind) = self.offer_to_definition(kind, span) else { return Some(()) };
        if !self.may_stand(&kind, span) {
            return Some(());
        }
        let is_continue = matches!(kind, StatementKind::Action(Action::Continue));
        let deepens =
            matches!(kind, StatementKind::Header(_) | StatementKind::Open(..) | StatementKind::Branch(..));
        match &kind {
            StatementKind::Action(_) | StatementKind::Open(..) => self.define(label, Target::Executable),
            StatementKind::Format(_) | StatementKind::End(Ending::Unit(_) | Ending::Construct(_), _) => {}
            _ => self.define(label, Target::Other),
        }
        match kind {
            StatementKind::Comment(text) => self.frame.unit.comments.push((span, text)),
            StatementKind::Directive(directive) => self.directive(directive, span),
            StatementKind::OpenMp(directive) => self.openmp(directive),
            StatementKind::Format(text) => self.define(label, Target::Format(text)),
            StatementKind::Include(_) => {}
            StatementKind::Header(header) => self.header(header, span),
            StatementKind::Entry(header) => {
                self.push(span, NodeKind::Entry(self.frame.unit.entries.len()));
                self.frame.unit.entries.push(header);
            }
            StatementKind::Contains => self.contains(span),
            StatementKind::Data(sets) => {
                self.frame.specification().data.extend(sets.into_iter().map(|set| (set, span)))
            }
            StatementKind::Declaration(declaration) => self.declaration(declaration, span),
            StatementKind::Member(member) => self.stray_member(&member, span),
            StatementKind::Action(action) => self.action(action, span),
            StatementKind::Open(name, opening) => self.open_block(name, opening, span),
            StatementKind::Branch(branch, name) => self.branch(branch, name, span),
            StatementKind::End(Ending::Unit(kind), name) => self.end_statement(kind, name, label, span),
            StatementKind::End(Ending::Definition(kind), _) => self.stray_end(kind, span),
            StatementKind::End(Ending::Construct(construct), name) => {
                self.end_block(construct, name, label, span)
            }
        }
        if deepens {
            return self.within_limits(span);
        }
        if let Some(label) = label {
            self.end_loops(label, is_continue, span);
        }
        Some(())
    }

    /// What any statement does: it may start a unit, and it shows that a waiting `LOOP` has no loop.
    fn note(&mut self, kind: &StatementKind, span: Span) {
        let is_directive = matches!(
            kind,
            StatementKind::Directive(_)
                | StatementKind::Open(_, Opening::ParBlock | Opening::On(_))
                | StatementKind::End(Ending::Construct(Construct::ParBlock | Construct::On), _)
        );
        self.file.has_directives |= is_directive;
        if !matches!(kind, StatementKind::Comment(_) | StatementKind::OpenMp(_)) {
            self.ended.clear();
        }
        let is_directive = is_directive || matches!(kind, StatementKind::OpenMp(_));
        match kind {
            StatementKind::Comment(_) => return,
            StatementKind::OpenMp(directive) if directive.reach == Reach::Loop && !directive.is_end => {
                self.drop_marking()
            }
            StatementKind::Open(_, Opening::Do(..)) | StatementKind::Format(_) | StatementKind::Data(_) => {}
            StatementKind::Directive(Directive::Reduce(_)) => {}
            StatementKind::Directive(_) => self.drop_loop_directive(),
            StatementKind::Action(Action::Broken) => {
                (self.directive, self.clauses, self.marking) = Default::default()
            }
            _ => self.drop_directive(),
        }
        if let StatementKind::Header(header) = kind {
            self.start_unit(header.kind, span);
        }
        self.frame.own_comments = self.frame.unit.comments.len();
        if !is_directive {
            self.frame.unit.span = if self.frame.started { self.frame.unit.span.to(span) } else { span };
            self.frame.started = true;
        }
    }

    /// Reports a statement that has no place in this part of its unit or construct.
    fn may_stand(&mut self, kind: &StatementKind, span: Span) -> bool {
        let is_executable = match kind {
            StatementKind::Action(Action::Broken)
            | StatementKind::Declaration(Declaration::Broken(_))
            | StatementKind::Comment(_)
            | StatementKind::End(..)
            | StatementKind::Branch(..) => return true,
            StatementKind::Action(_) | StatementKind::Open(..) => true,
            _ => false,
        };
        let suits_where = matches!(
            kind,
            StatementKind::Action(Action::Assignment(..) | Action::Where(..))
                | StatementKind::Open(_, Opening::Where(_))
        );
        let suits_forall = matches!(
            kind,
            StatementKind::Action(Action::PointerAssignment(..) | Action::Forall(..))
                | StatementKind::Open(_, Opening::Forall(_))
        );
        let in_interface = self.hosts.last().is_some_and(|host| host.is_in_interface());
        let (message, help) = match self.frame.open.last().map(|block| &block.opening) {
            None if self.frame.unit.contains.is_some() => {
                ("only procedures can follow `CONTAINS`", "move this before it, or into a procedure")
            }
            _ if !is_executable => return true,
            None if matches!(self.frame.kind(), UnitKind::Module | UnitKind::Submodule) => {
                ("a module can have no executable statement", "move it into a procedure after `CONTAINS`")
            }
            None if in_interface => {
                ("an interface body can have no executable statement", "keep only the declarations")
            }
            Some(Opening::Where(_)) if !suits_where => {
                ("only assignments and `WHERE` can stand in a `WHERE`", "move this past the `END WHERE`")
            }
            Some(Opening::Forall(_)) if !suits_where && !suits_forall => {
                ("only assignments, `WHERE` and `FORALL` can stand in a `FORALL`", "use `DO CONCURRENT`")
            }
            _ => return true,
        };
        self.error(span, message, help);
        // Its `END` is still to come.
        matches!(kind, StatementKind::Open(..) | StatementKind::Declaration(_))
    }

    fn declaration(&mut self, declaration: Declaration, span: Span) {
        let leads = |each: &Declaration| {
            matches!(each, Declaration::Use(_) | Declaration::Import(_) | Declaration::Broken(_))
        };
        let is_late = self.frame.specification().declarations.last().is_some_and(|last| !leads(&last.0));
        match declaration {
            Declaration::Namelist(_) => {}
            _ if self.frame.executable => self.error(
                span,
                "this declaration follows an executable statement",
                "move it up among the declarations",
            ),
            Declaration::Use(_) | Declaration::Import(_) if is_late => self.error(
                span,
                "this must come before the other declarations",
                "move it up, above any `IMPLICIT`",
            ),
            _ => {}
        }
        if let Some(declaration) = self.open_definition(declaration, span) {
            self.frame.specification().declarations.push((declaration, span));
        }
    }

    fn action(&mut self, action: Action, span: Span) {
        let may_declare =
            matches!(action, Action::Broken | Action::Assignment(Expr { kind: ExprKind::Apply(..), .. }, _));
        self.frame.executable |= !may_declare;
        if let Action::Assign(label, var) =
            if let Action::If(_, inner) = &action { &**inner } else { &action }
        {
            self.frame.unit.assigned.entry(var.text.clone()).or_default().push(*label);
        }
        self.push(span, NodeKind::Action(action));
    }

    fn directive(&mut self, directive: Directive, span: Span) {
        match directive {
            Directive::Data(class, arrays) => {
                self.frame.specification().placements.extend(arrays.into_iter().map(|each| (class, each)))
            }
            Directive::Loop(directive) => self.directive = Some((directive, span)),
            Directive::Reduce(clauses) => self.clauses.extend(clauses),
            Directive::Broadcast(sections) => self.push(span, NodeKind::Broadcast(sections)),
            Directive::Distribute(sections) => self.push(span, NodeKind::Distribute(sections)),
            Directive::Host(names) => {
                self.file.host_routines.extend(names.iter().map(|name| name.text.clone()));
                self.frame.unit.foreign_names.extend(names);
            }
            Directive::Pure(names) => {
                self.file.pure_routines.extend(names.iter().map(|name| name.text.clone()));
                self.frame.unit.foreign_names.extend(names);
            }
        }
    }
}
