//! Where each name and label is defined and used. It needs only the syntax, so it works on broken text.

use std::collections::{HashMap, HashSet};

use crate::syntax::ast::*;
use crate::syntax::parse::Parser;
use crate::{Include, Options};
use oxyc_ir::source::{FileId, Sources, Span};

pub use crate::syntax::ast::UnitKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A variable, constant or other name of one unit.
    Local(String),
    Label(u32),
    Procedure(String),
    /// Its name is empty for blank `COMMON`.
    Common(String),
}

/// In rising order of how well it answers "where is this defined?".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Use,
    /// In a list of dummies, or in `COMMON`, `SAVE` or the like.
    Listed,
    /// Given a type or dimensions.
    Declared,
    Defined,
}

#[derive(Clone, Debug)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub role: Role,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct UnitIndex {
    pub kind: UnitKind,
    /// Its name and where that stands.
    pub name: Option<(String, Span)>,
    pub span: Span,
    /// The start of the first line after its declarations, in the file that was indexed.
    pub after_declarations: Option<Span>,
    /// The statements of its `DO` loops, each with the loop's whole extent.
    pub loops: Vec<(Span, Span)>,
    pub arrays: HashSet<String>,
    /// In the order of the text.
    pub occurrences: Vec<Occurrence>,
}

/// Indexes the units of one file, with the files that it includes.
pub fn index(
    sources: &mut Sources,
    file: FileId,
    options: &Options,
    include: &mut Include<'_>,
) -> Vec<UnitIndex> {
    let (diagnostics, included) = (&mut Vec::new(), &mut HashMap::new());
    let statements = Parser { sources, options, include, diagnostics, included }.file(file);
    let mut units = Vec::new();
    let mut open: Option<Indexer> = None;
    for statement in &statements {
        if matches!(statement.kind, StatementKind::Header(_)) {
            units.extend(open.take().map(Indexer::finish));
        }
        if open.is_some() || !matches!(statement.kind, StatementKind::Comment(_)) {
            let indexer = open.get_or_insert_with(|| Indexer::new(statement.span));
            indexer.track_declarations(statement, sources, file);
            indexer.statement(statement);
        }
        if matches!(statement.kind, StatementKind::End(Construct::Unit, _)) {
            units.extend(open.take().map(Indexer::finish));
        }
    }
    units.extend(open.map(Indexer::finish));
    units
}

struct Indexer {
    unit: UnitIndex,
    /// The names that are called, or applied to arguments.
    applied: HashSet<String>,
    /// Dummies, and whatever is assigned or cut into substrings: none is a procedure of the program.
    own: HashSet<String>,
    /// The loops that are not yet ended: their last label and their place in `unit.loops`.
    open_loops: Vec<(Option<u32>, usize)>,
    last_declaration: Span,
}

impl Indexer {
    fn new(span: Span) -> Indexer {
        let unit = UnitIndex {
            kind: UnitKind::Program,
            name: None,
            span,
            after_declarations: None,
            loops: Vec::new(),
            arrays: HashSet::new(),
            occurrences: Vec::new(),
        };
        Indexer {
            unit,
            applied: HashSet::new(),
            own: HashSet::new(),
            open_loops: Vec::new(),
            last_declaration: span,
        }
    }

    /// Only at its end is it known which of a unit's names are procedures.
    fn finish(mut self) -> UnitIndex {
        let defined = |each: &Occurrence| match &each.symbol {
            Symbol::Procedure(name) => Some(name.clone()),
            _ => None,
        };
        let entries: HashSet<String> = self.unit.occurrences.iter().filter_map(defined).collect();
        for occurrence in &mut self.unit.occurrences {
            if let Symbol::Local(name) = &occurrence.symbol
                && (entries.contains(name)
                    || self.applied.contains(name)
                        && !self.own.contains(name)
                        && !self.unit.arrays.contains(name))
            {
                occurrence.symbol = Symbol::Procedure(name.clone());
            }
        }
        self.unit
    }

    fn track_declarations(&mut self, statement: &Statement, sources: &Sources, file: FileId) {
        let span = statement.span;
        if let StatementKind::Header(_)
        | StatementKind::Declaration(_)
        | StatementKind::Directive(Directive::Data(..)) = statement.kind
        {
            self.unit.after_declarations = None;
            self.last_declaration = span;
        } else if self.unit.after_declarations.is_none() && span.file == file {
            let start = span.start + 1 - sources.line_column(span).1 as u32;
            let trailing = matches!(statement.kind, StatementKind::Comment(_))
                && !b"cC*!".contains(sources.bytes(file).get(start as usize).unwrap_or(&b' '));
            if !trailing && (self.last_declaration.file != file || self.last_declaration.end <= start) {
                self.unit.after_declarations = Some(Span { file, start, end: start });
            }
        }
    }

    fn add(&mut self, symbol: Symbol, role: Role, span: Span) {
        self.unit.occurrences.push(Occurrence { symbol, role, span });
    }

    fn name(&mut self, name: &Name, role: Role) {
        self.add(Symbol::Local(name.text.clone()), role, name.span);
    }

    fn jump(&mut self, label: &Label) {
        self.add(Symbol::Label(label.number), Role::Use, label.span);
    }

    fn statement(&mut self, statement: &Statement) {
        if !matches!(statement.kind, StatementKind::Comment(_)) {
            self.unit.span = self.unit.span.to(statement.span);
            for &(_, at) in &self.open_loops {
                self.unit.loops[at].1 = self.unit.loops[at].1.to(statement.span);
            }
        }
        let mut ended_by_label = false;
        if let Some(label) = statement.label {
            self.add(Symbol::Label(label.number), Role::Defined, label.span);
            while self.open_loops.pop_if(|(last, _)| *last == Some(label.number)).is_some() {
                ended_by_label = true;
            }
        }
        match &statement.kind {
            StatementKind::Header(header) => {
                self.unit.kind = header.kind;
                self.unit.name = header.name.as_ref().map(|name| (name.text.clone(), name.span));
                self.header(header);
            }
            StatementKind::Entry(header) => self.header(header),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Data(sets) => {
                for set in sets {
                    self.exprs(&set.objects);
                    self.values(&set.values);
                }
            }
            StatementKind::Action(action) => self.action(action),
            StatementKind::Open(_, opening) => self.opening(opening, statement.span),
            StatementKind::Branch(Branch::When(condition), _) => self.expr(condition),
            StatementKind::Branch(Branch::Case(values), _) => self.exprs(values),
            StatementKind::End(Construct::Do, _) if !ended_by_label => drop(self.open_loops.pop()),
            StatementKind::Directive(directive) => self.directive(directive),
            _ => {}
        }
    }

    fn header(&mut self, header: &Header) {
        if let Some(name) = &header.name {
            self.add(Symbol::Procedure(name.text.clone()), Role::Defined, name.span);
        }
        for name in header.params.iter().flatten().chain(&header.result) {
            self.own.insert(name.text.clone());
            self.name(name, Role::Listed);
        }
    }

    fn opening(&mut self, opening: &Opening, span: Span) {
        match opening {
            Opening::Do(last, control) => {
                self.open_loops.push((last.map(|label| label.number), self.unit.loops.len()));
                self.unit.loops.push((span, span));
                last.iter().for_each(|label| self.jump(label));
                match control {
                    LoopControl::Counted(var, bounds) => {
                        self.name(var, Role::Use);
                        self.exprs(bounds);
                    }
                    LoopControl::While(condition) => self.expr(condition),
                    LoopControl::Forever => {}
                }
            }
            Opening::If(value) | Opening::Select(value) => self.expr(value),
            Opening::On(sections) => self.sections(sections),
            Opening::ParBlock => {}
        }
    }

    fn declaration(&mut self, declaration: &Declaration) {
        match declaration {
            Declaration::Typed(ty, attributes, entities) => {
                self.exprs(ty.size.iter().chain(&ty.selector));
                let dimensions = attributes.iter().find(|attribute| attribute.name.text == "dimension");
                self.exprs(dimensions.iter().flat_map(|section| section.list.iter().flatten()));
                for entity in entities {
                    self.declarator(&entity.declarator, Role::Declared);
                    self.unit.arrays.extend(dimensions.map(|_| entity.declarator.name.text.clone()));
                    self.exprs(&entity.size);
                    match &entity.initial {
                        Some(Initializer::Value(value)) => self.expr(value),
                        Some(Initializer::Data(values)) => self.values(values),
                        None => {}
                    }
                }
            }
            Declaration::Parameter(list) => {
                for item in list {
                    if let ExprKind::Keyword(name, _) = &item.kind {
                        self.name(name, Role::Defined);
                    }
                    self.expr(item);
                }
            }
            Declaration::Equivalence(groups) => self.exprs(groups.iter().flatten()),
            Declaration::List(kind, items) => items.iter().for_each(|item| self.list_item(*kind, item)),
            Declaration::Implicit(_) | Declaration::Broken(_) => {}
        }
    }

    fn list_item(&mut self, kind: ListKind, item: &ListItem) {
        match (item, kind) {
            (ListItem::Group(name), ListKind::Namelist) => self.name(name, Role::Defined),
            (ListItem::Group(name), _) => {
                let role = if kind == ListKind::Common { Role::Defined } else { Role::Use };
                self.add(Symbol::Common(name.text.clone()), role, name.span);
            }
            (ListItem::Member(section), _) => {
                self.applied.extend((kind == ListKind::External).then(|| section.name.text.clone()));
                self.declarator(section, Role::Listed);
            }
        }
    }

    fn declarator(&mut self, section: &Section, role: Role) {
        self.name(&section.name, if section.list.is_some() { Role::Declared } else { role });
        self.unit.arrays.extend(section.list.is_some().then(|| section.name.text.clone()));
        self.exprs(section.list.iter().flatten());
    }

    fn values(&mut self, values: &[DataValue]) {
        self.exprs(values.iter().flat_map(|value| value.repeat.iter().chain([&value.value])));
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Assignment(target, value) => {
                if let ExprKind::Apply(name, _) = &target.kind {
                    self.own.insert(name.text.clone());
                }
                self.exprs([target, value]);
            }
            Action::Assign(label, name) => {
                self.jump(label);
                self.name(name, Role::Use);
            }
            Action::Call(name, args) => self.apply(name, args),
            Action::Goto(label) => self.jump(label),
            Action::ComputedGoto(labels, value) => {
                labels.iter().for_each(|label| self.jump(label));
                self.expr(value);
            }
            Action::AssignedGoto(name) => self.name(name, Role::Use),
            Action::ArithmeticIf(value, labels) => {
                self.expr(value);
                labels.iter().for_each(|label| self.jump(label));
            }
            Action::If(condition, then) => {
                self.expr(condition);
                self.action(then);
            }
            Action::Io(_, control, items) => {
                for (position, item) in control.iter().enumerate() {
                    let label = match &item.kind {
                        ExprKind::Keyword(key, value)
                            if ["fmt", "err", "end", "eor"].contains(&key.text.as_str()) =>
                        {
                            value.as_label()
                        }
                        _ => item.as_label().filter(|_| position == 1),
                    };
                    label.iter().for_each(|label| self.jump(label));
                }
                self.exprs(control.iter().chain(items));
            }
            Action::Return(value) | Action::Halt(_, value) => self.exprs(value),
            Action::Continue | Action::Cycle(_) | Action::Exit(_) | Action::Broken => {}
        }
    }

    fn directive(&mut self, directive: &Directive) {
        match directive {
            Directive::Data(_, placements) => {
                placements.iter().for_each(|each| self.name(&each.array, Role::Use))
            }
            Directive::Loop(directive) => {
                if let Sharing::On(sections) = &directive.sharing {
                    self.sections(sections);
                }
                directive
                    .clauses
                    .iter()
                    .flat_map(|clause| &clause.names)
                    .for_each(|name| self.name(name, Role::Use));
            }
            Directive::Broadcast(sections) | Directive::Distribute(sections) => self.sections(sections),
            Directive::Host(names) | Directive::Pure(names) => {
                names.iter().for_each(|name| self.apply(name, &[]))
            }
        }
    }

    fn sections(&mut self, sections: &[Section]) {
        for section in sections {
            self.name(&section.name, Role::Use);
            self.exprs(section.list.iter().flatten());
        }
    }

    fn apply(&mut self, name: &Name, args: &[Expr]) {
        let set = if args.iter().any(Expr::is_range) { &mut self.own } else { &mut self.applied };
        set.insert(name.text.clone());
        self.name(name, Role::Use);
        self.exprs(args);
    }

    fn exprs<'e>(&mut self, list: impl IntoIterator<Item = &'e Expr>) {
        list.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Name(name) => self.name(name, Role::Use),
            ExprKind::Apply(name, args) => self.apply(name, args),
            ExprKind::Substring(base, list) => self.exprs(std::iter::once(&**base).chain(list)),
            ExprKind::Group(list) => {
                for item in list {
                    // The variable of an implied `DO`.
                    if let ExprKind::Keyword(name, _) = &item.kind {
                        self.name(name, Role::Use);
                    }
                    self.expr(item);
                }
            }
            ExprKind::Unary(_, inner) | ExprKind::Keyword(_, inner) | ExprKind::Passing(_, inner) => {
                self.expr(inner)
            }
            ExprKind::Binary(_, left, right) => self.exprs([&**left, right]),
            ExprKind::Range(parts) => self.exprs(parts.iter().flatten().map(|part| &**part)),
            ExprKind::AlternateReturn(label) => self.jump(label),
            _ => {}
        }
    }
}
