//! Gathers a file's statements into program units, and a unit's into blocks.

use std::collections::HashMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::limits::{BLOCK_DEPTH, BRANCHES};
use oxyc_ir::source::{FileId, Sources, Span};

use super::ast::*;
use super::layout::Tracker;

#[derive(Debug, Default)]
pub struct File {
    pub units: Vec<Unit>,
    pub host_routines: Vec<String>,
    pub pure_routines: Vec<String>,
    pub has_directives: bool,
}

#[derive(Debug, Default)]
pub struct Unit {
    /// A main program need have none.
    pub header: Option<Header>,
    pub entries: Vec<Header>,
    pub declarations: Vec<(Declaration, Span)>,
    /// Each with its statement.
    pub data: Vec<(DataSet, Span)>,
    pub placements: Vec<(oxyc_ir::Class, Placement)>,
    /// The names in its `HOST` and `PURE` declarations.
    pub foreign_names: Vec<Name>,
    pub body: Vec<Node>,
    pub labels: HashMap<u32, (Target, Span)>,
    /// What the `ASSIGN` statements give to each variable.
    pub assigned: HashMap<String, Vec<Label>>,
    /// Every name in its statements.
    pub mentions: Vec<Mention>,
    pub layout: UnitLayout,
    pub span: Span,
    pub comments: Vec<(Span, String)>,
}

/// What a label stands on.
#[derive(Debug)]
pub enum Target {
    Executable,
    Format(Vec<u8>),
    Other,
}

#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum NodeKind {
    Label(u32),
    /// By its place among the unit's entries.
    Entry(usize),
    Action(Action),
    Block(Box<Block>),
    Broadcast(Vec<Section>),
    Distribute(Vec<Section>),
}

#[derive(Debug)]
pub struct Block {
    pub name: Option<Name>,
    pub opening: Opening,
    pub directive: Option<(LoopDirective, Span)>,
    /// The clauses that stand alone before a loop.
    pub clauses: Vec<Clause>,
    /// What comes before any branch.
    pub body: Vec<Node>,
    pub branches: Vec<(Branch, Span, Vec<Node>)>,
    /// Of a `DO`: its last statement is a `CONTINUE` that also ends a loop inside it.
    pub shares_continue: bool,
    pub span: Span,
}

pub fn nest(
    statements: Vec<Statement>,
    sources: &Sources,
    source: FileId,
    diagnostics: &mut Vec<Diagnostic>,
) -> File {
    let mut nester = Nester {
        sources,
        source,
        tracker: Tracker::default(),
        file: File::default(),
        unit: Unit::default(),
        started: false,
        executable: false,
        open: Vec::new(),
        directive: None,
        clauses: Vec::new(),
        diagnostics,
    };
    let count = statements.len();
    if statements.into_iter().map_while(|statement| nester.statement(statement)).count() == count {
        nester.end_file();
    }
    nester.file
}

struct Nester<'a> {
    sources: &'a Sources,
    /// The file that is being compiled.
    source: FileId,
    tracker: Tracker,
    file: File,
    unit: Unit,
    /// Whether the unit has had a statement.
    started: bool,
    /// Whether it has had one that is surely executable.
    executable: bool,
    open: Vec<Block>,
    /// A `LOOP` or `COPY` that waits for its loop.
    directive: Option<(LoopDirective, Span)>,
    /// And the clauses that do. Other directives may come between.
    clauses: Vec<Clause>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl Block {
    fn construct(&self) -> Construct {
        match self.opening {
            Opening::Do(..) => Construct::Do,
            Opening::If(_) => Construct::If,
            Opening::Select(_) => Construct::Select,
            Opening::ParBlock => Construct::ParBlock,
            Opening::On(_) => Construct::On,
        }
    }

    /// The label of a loop's last statement.
    pub fn terminal(&self) -> Option<u32> {
        if let Opening::Do(Some(label), _) = self.opening { Some(label.number) } else { None }
    }
}

/// The words that open and close a construct.
fn words(construct: Construct) -> (&'static str, &'static str) {
    match construct {
        Construct::Unit => ("program unit", "END"),
        Construct::Do => ("DO", "END DO"),
        Construct::If => ("IF", "END IF"),
        Construct::Select => ("SELECT CASE", "END SELECT"),
        Construct::ParBlock => ("START PARBLOCK", "END PARBLOCK"),
        Construct::On => ("START ON", "END ON"),
    }
}

impl Nester<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic::error(span, message).with_help(help));
    }

    fn push(&mut self, span: Span, kind: NodeKind) {
        let nodes = match self.open.last_mut() {
            Some(block) => block.branches.last_mut().map_or(&mut block.body, |branch| &mut branch.2),
            None => &mut self.unit.body,
        };
        nodes.push(Node { kind, span });
    }

    /// Gives `None` when a limit is passed, and the file must be left.
    fn statement(&mut self, Statement { label, kind, span, mentions }: Statement) -> Option<()> {
        self.note(&kind, span);
        self.tracker.note(&kind, span, self.sources, self.source);
        self.unit.mentions.extend(mentions);
        let is_continue = matches!(kind, StatementKind::Action(Action::Continue));
        match kind {
            StatementKind::Comment(text) => self.unit.comments.push((span, text)),
            StatementKind::Directive(directive) => self.directive(directive, span),
            StatementKind::Format(text) => self.define(label, Target::Format(text)),
            StatementKind::Include(_) => {}
            StatementKind::Header(header) => {
                self.define(label, Target::Other);
                self.unit.header = Some(header);
            }
            StatementKind::Entry(header) => {
                self.define(label, Target::Other);
                self.push(span, NodeKind::Entry(self.unit.entries.len()));
                self.unit.entries.push(header);
            }
            StatementKind::Data(sets) => {
                self.define(label, Target::Other);
                self.unit.data.extend(sets.into_iter().map(|set| (set, span)));
            }
            StatementKind::Declaration(declaration) => {
                self.define(label, Target::Other);
                if self.executable && !matches!(declaration, Declaration::List(ListKind::Namelist, _)) {
                    self.error(
                        span,
                        "this declaration follows an executable statement",
                        "move it up among the declarations",
                    );
                }
                self.unit.declarations.push((declaration, span));
            }
            StatementKind::Action(action) => {
                self.define(label, Target::Executable);
                self.action(action, span);
            }
            StatementKind::Open(name, opening) => {
                self.define(label, Target::Executable);
                self.executable |= !matches!(opening, Opening::ParBlock | Opening::On(_));
                if matches!(opening, Opening::Do(..)) {
                    self.tracker.open_loop(span);
                }
                let (body, branches, directive) = (Vec::new(), Vec::new(), self.directive.take());
                self.open.push(Block {
                    name,
                    opening,
                    directive,
                    clauses: std::mem::take(&mut self.clauses),
                    body,
                    branches,
                    shares_continue: false,
                    span,
                });
                return self.within_limits(span);
            }
            StatementKind::Branch(branch, name) => {
                self.define(label, Target::Other);
                self.branch(branch, name, span);
                return self.within_limits(span);
            }
            StatementKind::End(construct, name) => self.end(construct, name, label, span),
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
                | StatementKind::End(Construct::ParBlock | Construct::On, _)
        );
        self.file.has_directives |= is_directive;
        match kind {
            StatementKind::Comment(_) => return,
            StatementKind::Open(_, Opening::Do(..)) | StatementKind::Format(_) | StatementKind::Data(_) => {}
            StatementKind::Directive(Directive::Reduce(_)) => {}
            StatementKind::Directive(_) => self.drop_loop_directive(),
            StatementKind::Action(Action::Broken) => (self.directive, self.clauses) = (None, Vec::new()),
            _ => self.drop_directive(),
        }
        if self.started && matches!(kind, StatementKind::Header(_)) {
            self.error(span, "this starts a program unit inside another", "put an `END` before it");
            self.end_unit();
        }
        if !is_directive {
            self.unit.span = if self.started { self.unit.span.to(span) } else { span };
            self.started = true;
        }
    }

    fn within_limits(&mut self, span: Span) -> Option<()> {
        let message = if self.open.len() > BLOCK_DEPTH {
            format!("blocks are nested more than {BLOCK_DEPTH} deep")
        } else if self.open.iter().map(|block| block.branches.len()).sum::<usize>() > BRANCHES {
            format!("this construct has more than {BRANCHES} branches")
        } else {
            return Some(());
        };
        self.error(span, message, "move part of it into a subroutine");
        None
    }

    fn define(&mut self, label: Option<Label>, target: Target) {
        let Some(Label { number, span }) = label else { return };
        if let Some(&(_, first)) = self.unit.labels.get(&number) {
            let twice = Diagnostic::error(span, format!("the label {number} is defined twice"));
            return self
                .diagnostics
                .push(twice.with_label(first, "first here").with_help("renumber one of them"));
        }
        if matches!(target, Target::Executable) {
            self.push(span, NodeKind::Label(number));
        }
        self.unit.labels.insert(number, (target, span));
    }

    fn action(&mut self, action: Action, span: Span) {
        let may_declare =
            matches!(action, Action::Broken | Action::Assignment(Expr { kind: ExprKind::Apply(..), .. }, _));
        self.executable |= !may_declare;
        if let Action::Assign(label, var) =
            if let Action::If(_, inner) = &action { &**inner } else { &action }
        {
            self.unit.assigned.entry(var.text.clone()).or_default().push(*label);
        }
        self.push(span, NodeKind::Action(action));
    }

    fn directive(&mut self, directive: Directive, span: Span) {
        match directive {
            Directive::Data(class, arrays) => {
                self.unit.placements.extend(arrays.into_iter().map(|each| (class, each)))
            }
            Directive::Loop(directive) => self.directive = Some((directive, span)),
            Directive::Reduce(clauses) => self.clauses.extend(clauses),
            Directive::Broadcast(sections) => self.push(span, NodeKind::Broadcast(sections)),
            Directive::Distribute(sections) => self.push(span, NodeKind::Distribute(sections)),
            Directive::Host(names) => {
                self.file.host_routines.extend(names.iter().map(|name| name.text.clone()));
                self.unit.foreign_names.extend(names);
            }
            Directive::Pure(names) => {
                self.file.pure_routines.extend(names.iter().map(|name| name.text.clone()));
                self.unit.foreign_names.extend(names);
            }
        }
    }

    fn drop_directive(&mut self) {
        self.drop_loop_directive();
        if let Some(first) = std::mem::take(&mut self.clauses).first() {
            self.lacks_loop("REDUCE", first.span);
        }
    }

    fn drop_loop_directive(&mut self) {
        if let Some((directive, span)) = self.directive.take() {
            self.lacks_loop(if matches!(directive.sharing, Sharing::Copy) { "COPY" } else { "LOOP" }, span);
        }
    }

    fn lacks_loop(&mut self, word: &str, span: Span) {
        self.error(
            span,
            format!("no `DO` follows this `{word}`"),
            "put it just before the loop that it is for",
        );
    }

    fn branch(&mut self, branch: Branch, name: Option<Name>, span: Span) {
        let (construct, word) = match branch {
            Branch::When(_) => (Construct::If, "ELSE IF"),
            Branch::Else => (Construct::If, "ELSE"),
            Branch::Case(_) | Branch::Default => (Construct::Select, "CASE"),
        };
        if !self.reach(construct, word, name, span) {
            return;
        }
        let Some(block) = self.open.last_mut() else { return };
        let clash = match branch {
            Branch::Default => block.branches.iter().find(|earlier| matches!(earlier.0, Branch::Default)),
            _ => block.branches.last().filter(|earlier| matches!(earlier.0, Branch::Else)),
        };
        if let Some(earlier) = clash {
            let error =
                Diagnostic::error(span, "this branch can never be taken").with_help("merge the two branches");
            self.diagnostics.push(error.with_label(earlier.1, "this one takes all that is left"));
        }
        block.branches.push((branch, span, Vec::new()));
    }

    /// Makes the innermost open construct of a kind the current one, if there is one.
    fn reach(&mut self, construct: Construct, word: &str, name: Option<Name>, span: Span) -> bool {
        let Some(depth) = self.open.iter().rposition(|block| block.construct() == construct) else {
            let opener = words(construct).0;
            self.error(
                span,
                format!("this `{word}` has no `{opener}`"),
                format!("remove it, or add the `{opener}`"),
            );
            return false;
        };
        if matches!(construct, Construct::ParBlock | Construct::On) && depth + 1 < self.open.len() {
            let inner = self.open[depth + 1].span;
            let block = self.open.remove(depth);
            let crossed = Diagnostic::error(
                span,
                format!("this `{word}` is inside a block that began after its `START`"),
            )
            .with_label(block.span, "it starts here")
            .with_label(inner, "this is still open")
            .with_help("blocks must nest: move it past the end of the inner one");
            self.diagnostics.push(crossed);
            // Its statements stay, for the labels among them.
            let inner = self.open.split_off(depth);
            block.body.into_iter().for_each(|node| self.push(node.span, node.kind));
            self.open.extend(inner);
            return false;
        }
        self.close_unended(depth + 1, Some(span));
        let expected = self.open[depth].name.as_ref().map(|name| &name.text);
        if let Some(name) = name.filter(|name| expected.is_some_and(|expected| *expected != name.text)) {
            self.error(
                name.span,
                format!("this construct is not named `{}`", name.text),
                "repeat the name that it starts with",
            );
        }
        true
    }

    fn close(&mut self) {
        if let Some(block) = self.open.pop() {
            if block.construct() == Construct::Do {
                self.tracker.close_loop();
            }
            self.push(block.span, NodeKind::Block(Box::new(block)));
        }
    }

    /// Closes the blocks past a depth, each of which lacks its end.
    fn close_unended(&mut self, depth: usize, by: Option<Span>) {
        while let Some(block) = self.open.get(depth..).and_then(<[Block]>::last) {
            let (opener, closer) = words(block.construct());
            let help = match block.terminal() {
                Some(label) => format!("end it with a statement labelled {label}"),
                None => format!("add `{closer}`"),
            };
            let mut error =
                Diagnostic::error(block.span, format!("this `{opener}` is never ended")).with_help(help);
            error.labels.extend(by.map(|span| (span, "it must end before this".to_owned())));
            self.diagnostics.push(error);
            self.close();
        }
    }

    fn end_loops(&mut self, label: Label, is_continue: bool, span: Span) {
        let mut shared = false;
        while let Some(depth) = self.open.iter().rposition(|block| block.terminal() == Some(label.number)) {
            self.close_unended(depth + 1, Some(span));
            self.open[depth].shares_continue = shared && is_continue;
            self.close();
            shared = true;
        }
    }

    fn end(&mut self, construct: Construct, name: Option<Name>, label: Option<Label>, span: Span) {
        if construct == Construct::Unit {
            self.close_unended(0, Some(span));
            self.define(label, Target::Executable);
            let expected =
                self.unit.header.as_ref().and_then(|header| header.name.as_ref()).map(|name| &name.text);
            if let Some(name) = name.filter(|name| expected != Some(&name.text)) {
                self.error(
                    name.span,
                    format!("this program unit is not named `{}`", name.text),
                    "repeat its name, or give none",
                );
            }
            return self.end_unit();
        }
        let found = self.reach(construct, words(construct).1, name, span);
        // A jump to `END DO` goes on with the loop, but one to `END IF` may come from outside.
        if construct == Construct::Do {
            self.define(label, Target::Executable);
        }
        if found {
            self.close();
        }
        if construct != Construct::Do {
            self.define(label, Target::Executable);
        }
    }

    fn end_unit(&mut self) {
        self.close_unended(0, None);
        self.unit.layout = std::mem::take(&mut self.tracker).layout;
        self.file.units.push(std::mem::take(&mut self.unit));
        (self.started, self.executable) = (false, false);
    }

    fn end_file(&mut self) {
        self.drop_directive();
        if self.started {
            let last = Span { start: self.unit.span.end.saturating_sub(1), ..self.unit.span };
            self.error(last, "the file ends inside a program unit", "add `END`");
            return self.end_unit();
        }
        self.close_unended(0, None);
        let Unit { body, placements, .. } = std::mem::take(&mut self.unit);
        for span in body.iter().map(|node| node.span).chain(placements.iter().map(|each| each.1.span)) {
            self.error(span, "this directive is in no program unit", "move it before the `END`");
        }
    }
}
