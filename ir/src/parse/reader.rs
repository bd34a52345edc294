//! Resolves the names in the IR's text, and gathers the program.
//!
//! A method that meets an error notes it and returns a stand-in, so that the first reading gets to every declaration.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::str::FromStr;

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};
use crate::*;

/// The highest `n` of a label `Ln`. A unit has a table of that size.
const MOST_LABELS: u32 = 1 << 24;

pub fn span(file: FileId, start: usize, end: usize) -> Span {
    Span { file, start: start as u32, end: end as u32 }
}

#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub text: &'t str,
    pub span: Span,
}

pub struct Designator<'t> {
    pub name: Word<'t>,
    pub suffixes: Vec<Suffix<'t>>,
    pub span: Span,
}

pub enum Suffix<'t> {
    Subscripts(Vec<Subscript>),
    Component(Word<'t>),
    Within(Word<'t>),
}

/// A component's name, type, bounds and meaning.
pub type Declared<'t> = (Word<'t>, Type, Vec<RangeInclusive<i64>>, Meaning);

pub enum Attribute<'t> {
    Plain(Word<'t>),
    External,
    Dope(Described),
    Static(Vec<Initial>),
    Area(AreaId, u64),
    /// The base, the span and the strides.
    Indirect(Expr, Expr, Vec<Expr>),
    Distribution(Word<'t>, Vec<Option<DimDistribution>>),
}

pub enum Clause {
    Reduce(ReduceClause),
    Private(Vec<VarId>),
    Independent,
    Quiet,
    Threaded,
    OpenMp,
}

impl Clause {
    pub fn directive(sharing: Sharing, clauses: Vec<Clause>, span: Span) -> LoopDirective {
        let mut directive = LoopDirective::plain(sharing, span);
        for clause in clauses {
            match clause {
                Clause::Reduce(reduction) => directive.reductions.push(reduction),
                Clause::Private(vars) => directive.private.extend(vars),
                Clause::Independent => directive.independent = true,
                Clause::Quiet => directive.quiet = true,
                Clause::Threaded => directive.threaded = true,
                Clause::OpenMp => directive.from_openmp = true,
            }
        }
        directive
    }
}

/// What one reading hands to the next.
#[derive(Default)]
pub struct Names<'t> {
    units: HashMap<&'t str, UnitId>,
    records: HashMap<&'t str, Type>,
    vars: HashMap<(UnitId, &'t str), (VarId, Var)>,
    /// How many ids the labels `Ln` of each unit take up.
    labels: SecondaryMap<UnitId, u32>,
}

pub struct Reader<'t, 'n> {
    file: FileId,
    text: &'t str,
    names: &'n mut Names<'t>,
    pub program: Program,
    areas: HashMap<String, AreaId>,
    records: HashMap<&'t str, Type>,
    /// The unit that is being read, and its labels that have numbers.
    unit: Unit,
    numbered: HashMap<u32, LabelId>,
    error: Option<Diagnostic>,
}

impl<'t, 'n> Reader<'t, 'n> {
    pub fn new(file: FileId, text: &'t str, names: &'n mut Names<'t>) -> Self {
        let (program, unit) = (Program::default(), Unit::new("", Span::default()));
        Reader {
            file,
            text,
            names,
            program,
            areas: HashMap::new(),
            records: HashMap::new(),
            unit,
            numbered: HashMap::new(),
            error: None,
        }
    }

    pub fn finish(self) -> Result<Program, Diagnostic> {
        self.error.map_or(Ok(self.program), Err)
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        span(self.file, start, end)
    }

    pub fn text(&self, span: Span) -> &'t str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) {
        self.error.get_or_insert_with(|| Diagnostic::error(span, message));
    }

    pub fn or_fail<T>(
        &mut self,
        found: Option<T>,
        span: Span,
        message: impl FnOnce() -> String,
    ) -> Option<T> {
        if found.is_none() {
            self.fail(span, message());
        }
        found
    }

    fn known<T>(&mut self, found: Option<T>, word: Word, what: &str) -> Option<T> {
        self.or_fail(found, word.span, || format!("there is no {what} `{}`", word.text))
    }

    pub fn variant<T: FromStr>(&mut self, word: Word, what: &str) -> Option<T> {
        self.known(word.text.parse().ok(), word, what)
    }

    pub fn literal(&mut self, value: Option<Expr>, span: Span) -> Expr {
        self.or_fail(value, span, || "this is no constant that the IR can hold".into())
            .unwrap_or(Expr::long(0))
    }

    pub fn datum(&mut self, (value, _): (Expr, Span)) -> Datum {
        Datum::Number(value.ty, value.as_const().expect("the grammar asks for a literal"))
    }

    pub fn setting(&mut self, word: Word) {
        match word.text {
            "parallel" => self.program.has_directives = true,
            "gets_scratch" => self.program.foreign.gets_scratch = true,
            "no_underscoring" => self.program.underscores = Underscores::None,
            "second_underscore" => self.program.underscores = Underscores::Second,
            _ => _ = self.known::<()>(None, word, "setting"),
        }
    }

    pub fn declare_record(&mut self, name: Word<'t>, components: Vec<Declared>) {
        let mut taken = HashSet::new();
        for &(word, ty, ..) in &components {
            if !taken.insert(word.text) {
                self.declared_twice(word);
            } else if ty == Type::Char {
                self.fail(word.span, "a component cannot be of type character");
            }
        }
        let declared = components.iter().map(|(name, ty, dims, _)| (name.text.to_owned(), *ty, dims.clone()));
        let Some(ty @ Type::Record(record)) = self.program.records.add(name.text, declared) else {
            return self.fail(name.span, "a record must be smaller than 4 GiB");
        };
        let laid = self.program.records[record.id].components.values_mut();
        laid.zip(components).for_each(|(own, declared)| own.meaning = declared.3);
        self.names.records.insert(name.text, ty);
        if self.records.insert(name.text, ty).is_some() {
            self.declared_twice(name);
        }
    }

    pub fn record(&mut self, name: Word) -> Type {
        self.known(self.records.get(name.text).copied(), name, "record").unwrap_or(Type::INT)
    }

    /// It may be declared later.
    pub fn any_record(&mut self, name: Word) -> Type {
        self.known(self.names.records.get(name.text).copied(), name, "record").unwrap_or(Type::INT)
    }

    pub fn meaning(&mut self, word: Word) -> Meaning {
        self.known((word.text == "string").then_some(Meaning::String), word, "attribute").unwrap_or_default()
    }

    pub fn described(
        &mut self,
        role: Word,
        (ty, length): (Type, Option<u64>),
        rank: u64,
        words: Vec<Word>,
    ) -> Described {
        let role = self.variant(role, "attribute").unwrap_or(Role::Pointer);
        let rank = rank.try_into().unwrap_or(usize::MAX);
        let mut described = Described { role, ty, length, rank, varying: Varying::Nothing, is_packed: false };
        for word in words {
            match word.text {
                "packed" => described.is_packed = true,
                _ => described.varying = self.variant(word, "attribute").unwrap_or(Varying::Nothing),
            }
        }
        described
    }

    pub fn duty(&mut self, word: Word) {
        self.unit.duty = self.variant(word, "duty");
    }

    fn declared_twice(&mut self, name: Word) {
        self.fail(name.span, format!("`{}` is declared twice", name.text));
    }

    pub fn declare_area(&mut self, (name, span): (String, Span), bytes: u64, initial: Vec<Initial>) {
        let own = match (name.strip_prefix('/'), name.split_once("::")) {
            (Some(common), _) => AreaName::Common(common.trim_end_matches('/').to_owned()),
            (_, Some((module, name))) => {
                AreaName::Global { module: module.to_owned(), name: name.to_owned() }
            }
            _ => AreaName::None,
        };
        let id = self.program.areas.push(Area { name: own, bytes, initial });
        if self.areas.insert(name, id).is_some() {
            self.fail(span, "this area is declared twice");
        }
    }

    pub fn area(&mut self, (name, span): (String, Span)) -> AreaId {
        self.known(self.areas.get(&name).copied(), Word { text: &name, span }, "area").unwrap_or_default()
    }

    fn unit_id(&self) -> UnitId {
        self.program.units.next_key()
    }

    pub fn begin_unit(
        &mut self,
        name: Word<'t>,
        kind: UnitKind,
        exported: bool,
        recursive: bool,
        params: Vec<VarId>,
        result: Option<VarId>,
    ) {
        let id = self.unit_id();
        self.names.units.entry(name.text).or_insert(id);
        let labels = (0..self.names.labels[id]).map(|_| None).collect();
        self.unit =
            Unit { kind, exported, recursive, params, result, labels, ..Unit::new(name.text, name.span) };
        self.numbered.clear();
    }

    pub fn end_unit(&mut self, body: Block, span: Span) {
        let unit = Unit { body, span, ..std::mem::replace(&mut self.unit, Unit::new("", span)) };
        self.program.has_directives |= unit.vars.values().any(|var| var.distribution.is_some());
        visit::stmts(&unit.body, &mut |stmt| self.program.has_directives |= stmt.has_directive());
        self.program.units.push(unit);
    }

    pub fn flag(&mut self, name: Word, value: Option<String>) {
        let flags = &mut self.unit.flags;
        let number = value.as_ref().and_then(|value| value.parse().ok());
        let found = match (name.text, value) {
            ("level", _) => number.map(|level| flags.level = level),
            ("traps", _) => number.map(|traps| flags.traps = traps),
            ("cpu", Some(cpu)) => Some(_ = flags.cpu.insert(cpu)),
            (word, None) => {
                flags.switches().into_iter().find(|each| each.0 == word).map(|each| *each.1 = true)
            }
            _ => None,
        };
        self.known(found, name, "such flag as");
    }

    pub fn number_type(&mut self, name: Word, bytes: u64) -> Type {
        let spelt = format!("{}*{bytes}", name.text);
        let ty = Type::NUMBERS.into_iter().find(|&ty| print::type_name(ty) == spelt);
        self.known(ty, Word { text: &spelt, ..name }, "type").unwrap_or(Type::INT)
    }

    pub fn declare(
        &mut self,
        name: Word<'t>,
        (ty, len): (Type, Option<Expr>),
        dims: Vec<Dim>,
        attributes: Vec<Attribute>,
    ) {
        let numbered = name.text.split_once('.');
        let own = Var::temporary(numbered.map_or(name.text, |(stem, _)| stem), ty);
        let mut var = Var { len, dims, temporary: numbered.is_some(), span: name.span, ..own };
        for attribute in attributes {
            match attribute {
                Attribute::External => var.storage = Storage::Procedure,
                Attribute::Dope(described) => var.dope = Some(described),
                Attribute::Static(values) => var.storage = Storage::Static(values),
                Attribute::Area(area, offset) => var.storage = Storage::Area(area, offset),
                Attribute::Indirect(base, span, strides) => {
                    var.storage = Storage::Indirect(Box::new(crate::Indirect { base, span, strides }))
                }
                Attribute::Distribution(word, per_dim) => {
                    let class = self.variant(word, "attribute");
                    var.distribution = class.map(|class| Distribution { class, per_dim, span: word.span });
                }
                Attribute::Plain(word) => match word.text {
                    "dummy" => var.storage = Storage::Dummy,
                    "value" => var.storage = Storage::Value,
                    "view" => var.storage = Storage::View,
                    "automatic" => var.storage = Storage::Automatic,
                    "exclusive" => var.exclusive = true,
                    "addressed" => var.addressed = true,
                    "optional" => var.optional = true,
                    "thread_safe" => var.thread_safe = true,
                    "named" => var.temporary = false,
                    _ => _ = self.known::<()>(None, word, "attribute"),
                },
            }
        }
        let (key, id) = ((self.unit_id(), name.text), self.unit.vars.next_key());
        if self.names.vars.entry(key).or_insert_with(|| (id, var.clone())).0 != id {
            self.declared_twice(name);
        }
        self.unit.vars.push(var);
    }

    pub fn dim_distribution(&mut self, how: Word, block: Option<u64>, mapping: Word) -> DimDistribution {
        let partition = match (how.text, block.unwrap_or(1)) {
            ("split", _) if block.is_none() => Some(Partition::Split),
            ("scatter", block @ 1..) => Some(Partition::Scatter(block)),
            ("rounds", round @ 1..) => Some(Partition::Rounds(round)),
            _ => None,
        };
        let partition =
            self.or_fail(partition, how.span, || "expected `split`, `scatter` or `scatter(n)`".into());
        let mapping = self.variant(mapping, "mapping").unwrap_or(Mapping::Ring);
        DimDistribution { partition: partition.unwrap_or(Partition::Split), mapping }
    }

    pub fn counted(
        &mut self,
        reductions: Option<Vec<ReduceClause>>,
        directive: Option<LoopDirective>,
        ((var, start, end, step), span): ((VarId, Expr, Expr, Option<Expr>), Span),
        body: Block,
    ) -> Stmt {
        let (step, reductions) = (step.unwrap_or(Expr::int(start.ty, 1)), reductions.unwrap_or_default());
        Stmt::new(span, StmtKind::Do(Box::new(Do { var, start, end, step, body, directive, reductions })))
    }

    fn label_number(&mut self, digits: &str, span: Span) -> u32 {
        let number = digits.parse().ok().filter(|&number| number < MOST_LABELS);
        self.or_fail(number, span, || "this label's number is out of range".into()).unwrap_or_default()
    }

    pub fn numbered_label(&mut self, (text, span): (&str, Span)) -> LabelId {
        let number = self.label_number(text, span);
        *self.numbered.entry(number).or_insert_with(|| self.unit.labels.push(Some(number)))
    }

    pub fn label(&mut self, (text, span): (&str, Span)) -> LabelId {
        let (number, unit) = (self.label_number(&text[1..], span), self.unit_id());
        self.names.labels[unit] = self.names.labels[unit].max(number + 1);
        LabelId(number)
    }

    pub fn unit(&mut self, name: Word) -> UnitId {
        self.known(self.names.units.get(name.text).copied(), name, "unit").unwrap_or_default()
    }

    pub fn runtime_fn(&mut self, name: Word) -> &'static RuntimeFn {
        let function = library::all().find(|function| function.name == name.text);
        self.known(function, name, "runtime function").unwrap_or(&library::FLUSH_ALL)
    }

    fn declared(&self, name: Word<'t>) -> Option<&(VarId, Var)> {
        self.names.vars.get(&(self.unit_id(), name.text))
    }

    pub fn var(&mut self, name: Word<'t>) -> VarId {
        self.known(self.declared(name).map(|&(id, _)| id), name, "variable").unwrap_or_default()
    }

    pub fn callee(&mut self, name: Word<'t>) -> Callee {
        match self.declared(name) {
            Some(&(id, Var { storage: Storage::Procedure, .. })) => Callee::Dummy(id),
            _ => Callee::Unit(self.unit(name)),
        }
    }

    pub fn whole(&mut self, place: Place) -> VarId {
        if !place.is_whole() {
            self.fail(place.span, "this must be a variable");
        }
        place.var
    }

    fn values(&mut self, list: Vec<Subscript>, span: Span) -> Vec<Expr> {
        let values =
            list.into_iter().map(|each| if let Subscript::At(value) = each { Some(value) } else { None });
        self.or_fail(values.collect(), span, || "a range cannot stand here".into()).unwrap_or_default()
    }

    pub fn place(&mut self, designator: Designator<'t>) -> Place {
        self.typed_place(designator).1
    }

    fn typed_place(&mut self, Designator { name, suffixes, span }: Designator<'t>) -> (Type, Place) {
        let mut place = Place::of(self.var(name)).at(span);
        let mut ty = self.declared(name).map_or(Type::INT, |(_, var)| var.ty);
        for suffix in suffixes {
            match suffix {
                Suffix::Subscripts(list) => place.project(Projection::Element(self.values(list, span))),
                Suffix::Component(word) => {
                    let mut components =
                        self.program.records.of(ty).into_iter().flat_map(|record| &record.components);
                    let found =
                        components.find(|each| each.1.name == word.text).map(|(id, each)| (id, each.ty));
                    let Some((id, own)) = self.known(found, word, "component") else { break };
                    place.project(Projection::Component(id));
                    ty = own;
                }
                Suffix::Within(word) => place.within = self.variant(word, "range").unwrap_or_default(),
            }
        }
        (ty, place)
    }

    /// What follows the name of a section or a function.
    fn only_list(&mut self, suffixes: Vec<Suffix>, span: Span) -> Vec<Subscript> {
        let mut suffixes = suffixes.into_iter();
        match (suffixes.next(), suffixes.next()) {
            (Some(Suffix::Subscripts(list)), None) => return list,
            (None, _) => {}
            _ => self.fail(span, "expected a name and one list"),
        }
        Vec::new()
    }

    pub fn section(&mut self, Designator { name, suffixes, span }: Designator<'t>) -> Section {
        Section { var: self.var(name), subscripts: self.only_list(suffixes, span), span }
    }

    pub fn arg(&mut self, mut designator: Designator<'t>) -> Arg {
        let is_text = match self.declared(designator.name) {
            Some((_, var)) if var.storage != Storage::Procedure => var.ty == Type::Char,
            None if !self.names.units.contains_key(designator.name.text) => false,
            _ if designator.suffixes.is_empty() => return Arg::Procedure(self.callee(designator.name), None),
            _ => false,
        };
        if !is_text {
            return Arg::Ref(self.place(designator));
        }
        if let Some(Suffix::Subscripts(list)) = designator.suffixes.last()
            && let [Subscript::Range(first, last)] = &list[..]
        {
            let (first, last) = (Box::new(first.clone()), Box::new(last.clone()));
            designator.suffixes.pop();
            return Arg::Text(Text::Substring(self.place(designator), first, last));
        }
        Arg::Text(Text::Place(self.place(designator)))
    }

    /// An array hides a function of its name.
    pub fn operand(&mut self, designator: Designator<'t>) -> Expr {
        let declared = self.declared(designator.name).map(|(_, var)| var.is_array());
        let has_list = matches!(designator.suffixes.first(), Some(Suffix::Subscripts(_)));
        if has_list && declared != Some(true) {
            return self.function(designator);
        }
        let (ty, place) = self.typed_place(designator);
        Expr::load(ty, place)
    }

    pub fn function(&mut self, Designator { name, suffixes, span }: Designator<'t>) -> Expr {
        let list = self.only_list(suffixes, span);
        let operands = self.values(list, span);
        let count = operands.len();
        let message =
            || format!("there is no array `{}`, and no such function of {count} operands", name.text);
        self.or_fail(apply(name.text, operands), name.span, message).unwrap_or(Expr::long(0))
    }
}

fn apply(function: &str, mut operands: Vec<Expr>) -> Option<Expr> {
    let first = operands.first()?;
    if let Ok(intrinsic) = function.parse::<Intrinsic>() {
        return Some(Expr::intrinsic(intrinsic.result(first.ty), intrinsic, operands));
    }
    if let Some(ty) = Type::NUMBERS.into_iter().find(|&ty| print::conversion(ty) == function) {
        let operand = operands.pop().filter(|_| operands.is_empty())?;
        return Some(Expr { ty, kind: ExprKind::Convert(Box::new(operand)) });
    }
    if function == "merge" {
        let [then, otherwise, condition] = operands.try_into().ok()?;
        return Some(Expr::select(condition, then, otherwise));
    }
    let dim = match &operands[1..] {
        [] => None,
        [dim] => Some(usize::try_from(dim.as_int()?).ok()?.checked_sub(1)?),
        _ => return None,
    };
    let field = match (function, dim) {
        ("base", None) => Field::Base,
        ("present", None) => Field::Present,
        ("len", None) => Field::ElementBytes,
        ("lbound", Some(dim)) => Field::Bound(dim, Side::Lower),
        ("ubound", Some(dim)) => Field::Bound(dim, Side::Upper),
        ("stride", Some(dim)) => Field::Stride(dim),
        _ => return None,
    };
    Some(Expr { ty: Type::LONG, kind: ExprKind::Field(first.as_var()?, field) })
}
