//! What is open at a statement: units, and in each its blocks or a definition.

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::layout::SourceForm;
use oxyc_ir::limits::{BLOCK_DEPTH, BRANCHES};
use oxyc_ir::source::{FileId, Span};

use crate::syntax::ast::*;
use crate::syntax::classify::Place;
use crate::syntax::layout::Tracker;

pub struct Nester {
    /// The file that is being compiled.
    pub(super) source: FileId,
    pub(super) form: SourceForm,
    pub(super) file: File,
    pub(super) frame: Frame,
    /// The units around that one, outermost first.
    pub(super) hosts: Vec<Frame>,
    /// A `LOOP` or `COPY` that waits for its loop.
    pub(super) directive: Option<(LoopDirective, Span)>,
    /// And the clauses that do. Other directives may come between.
    pub(super) clauses: Vec<Clause>,
    /// A directive of OpenMP that does, and the leaves of those that have just ended with a loop or a `BLOCK`.
    pub(super) marking: Option<Box<OpenMp>>,
    pub(super) ended: Vec<Vec<&'static str>>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// A unit that is not yet ended.
#[derive(Default)]
pub(super) struct Frame {
    pub unit: Unit,
    pub tracker: Tracker,
    /// Whether it has had a statement.
    pub started: bool,
    /// Whether it, or its innermost `BLOCK`, has had one that is surely executable.
    pub executable: bool,
    pub open: Vec<Block>,
    pub definition: Option<OpenDefinition>,
    /// How many comments it had at its last statement. Any later ones belong to the unit that starts next.
    pub own_comments: usize,
}

pub(super) struct OpenDefinition {
    pub kind: Definition,
    pub declaration: Declaration,
    pub span: Span,
    /// Whether a type's `CONTAINS` has come.
    pub in_bindings: bool,
}

impl Frame {
    pub fn kind(&self) -> UnitKind {
        self.unit.header.as_ref().map_or(UnitKind::Program, |header| header.kind)
    }

    pub fn is_in_interface(&self) -> bool {
        self.definition.as_ref().is_some_and(|open| open.kind == Definition::Interface)
    }

    /// That of the innermost `BLOCK`, or else the unit's.
    pub fn specification(&mut self) -> &mut Specification {
        let block = self.open.iter_mut().rfind(|block| matches!(block.opening, Opening::Block));
        block.map_or(&mut self.unit.specification, |block| &mut block.specification)
    }
}

impl Nester {
    pub fn new(source: FileId, form: SourceForm) -> Nester {
        let (file, frame, hosts, directive, clauses, marking, ended, diagnostics) = Default::default();
        Nester { source, form, file, frame, hosts, directive, clauses, marking, ended, diagnostics }
    }

    /// Where the next statement stands.
    pub fn place(&self) -> Place {
        let frame = &self.frame;
        if !frame.started {
            Place::Outside
        } else if frame.is_in_interface() {
            Place::Interface
        } else if frame.unit.contains.is_some() {
            Place::Contained
        } else {
            let constructs = frame.open.iter().map(|block| block.opening.construct());
            Place::Inside(
                constructs
                    .rev()
                    .find(|each| !matches!(each, Construct::ParBlock | Construct::On | Construct::OpenMp)),
            )
        }
    }

    pub(super) fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(span, message).with_help(help));
    }

    /// Reports what began at `span` and lacks its end. `by` is the statement that shows it.
    pub(super) fn never_ended(&mut self, opener: &str, span: Span, help: String, by: Option<Span>) {
        let mut error = Diagnostic::error(span, format!("this `{opener}` is never ended")).with_help(help);
        error.labels.extend(by.map(|span| (span, "it must end before this".to_owned())));
        self.diagnostics.push(error);
    }

    pub(super) fn push(&mut self, span: Span, kind: NodeKind) {
        let nodes = match self.frame.open.last_mut() {
            Some(block) => block.branches.last_mut().map_or(&mut block.body, |branch| &mut branch.2),
            None => &mut self.frame.unit.body,
        };
        nodes.push(Node { kind, span });
    }

    pub(super) fn within_limits(&mut self, span: Span) -> Option<()> {
        let message = if self.hosts.len() + self.frame.open.len() > BLOCK_DEPTH {
            format!("blocks are nested more than {BLOCK_DEPTH} deep")
        } else if self.frame.open.iter().map(|block| block.branches.len()).sum::<usize>() > BRANCHES {
            format!("this construct has more than {BRANCHES} branches")
        } else {
            return Some(());
        };
        self.error(span, message, "move part of it into a subroutine");
        None
    }

    pub(super) fn define(&mut self, label: Option<Label>, target: Target) {
        let Some(Label { number, span }) = label else { return };
        if let Some(&(_, first)) = self.frame.unit.labels.get(&number) {
            let twice = Diagnostic::error(span, format!("the label {number} is defined twice"));
            return self
                .diagnostics
                .push(twice.with_label(first, "first here").with_help("renumber one of them"));
        }
        if matches!(target, Target::Executable) {
            self.push(span, NodeKind::Label(number));
        }
        self.frame.unit.labels.insert(number, (target, span));
    }

    pub(super) fn drop_directive(&mut self) {
        self.drop_loop_directive();
        self.drop_marking();
        if let Some(first) = std::mem::take(&mut self.clauses).first() {
            self.lacks_loop("REDUCE", first.span);
        }
    }

    pub(super) fn drop_loop_directive(&mut self) {
        if let Some((directive, span)) = self.directive.take() {
            self.lacks_loop(if matches!(directive.sharing, Sharing::Copy) { "COPY" } else { "LOOP" }, span);
        }
    }

    pub(super) fn lacks_loop(&mut self, word: &str, span: Span) {
        self.error(
            span,
            format!("no `DO` follows this `{word}`"),
            "put it just before the loop that it is for",
        );
    }
}
