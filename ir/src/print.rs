//! The IR as text, in a notation close to Fortran's. [`parse`](crate::parse) reads it back.
//!
//! Names that the compiler made, or that a unit has twice, end in `.` and a number. An argument is
//! an address unless it is `%val(x)`; `(x)` is the address of a copy.

use std::collections::HashMap;
use std::fmt::Write;

use super::*;

/// The whole program, as a listing to read.
pub fn program(program: &Program) -> String {
    listing(program, false)
}

/// The listing with all else that a pass may heed: each unit's flags, what subscripts are known to keep to,
/// and what the link has found. Only spans and comments are left out.
pub fn complete(program: &Program) -> String {
    listing(program, true)
}

fn listing(program: &Program, is_complete: bool) -> String {
    let mut text = String::new();
    for (word, names) in [("host", &program.foreign.host), ("pure", &program.foreign.pure)] {
        if !names.is_empty() {
            let _ = writeln!(text, "{word} {}", Vec::from_iter(names.iter().map(String::as_str)).join(", "));
        }
    }
    for (_, record) in program.records.iter() {
        let _ = writeln!(text, "record {}", record.name);
        for Component { name, ty, dims, meaning, .. } in record.components.values() {
            let dims = list(dims, |dim| match dim.start() {
                1 => dim.end().to_string(),
                lower => format!("{lower}:{}", dim.end()),
            });
            let meaning = match *meaning {
                Meaning::Itself => String::new(),
                Meaning::String => ", string".to_owned(),
                Meaning::Dope(described) => dope(program, described),
            };
            let _ = writeln!(
                text,
                "  {} {}{meaning}",
                declared_type(program, *ty),
                subscripted(name.clone(), dims)
            );
        }
        text += "end record\n";
    }
    for (id, area) in program.areas.iter() {
        let _ =
            writeln!(text, "area {}, {} bytes{}", area_name(program, id), area.bytes, initial(&area.initial));
    }
    if is_complete {
        text.extend(link_facts(program).into_iter().map(|line| line + "\n"));
    }
    for unit in program.units.values() {
        if !text.is_empty() {
            text.push('\n');
        }
        text += &Printer { is_complete, ..Printer::new(program, unit) }.unit();
    }
    text
}

fn link_facts(program: &Program) -> Vec<String> {
    let Foreign { host: _, pure: _, libraries, keepers, exposed, gets_scratch } = &program.foreign;
    let settings = [
        (program.has_directives, "parallel"),
        (*gets_scratch, "gets_scratch"),
        (program.underscores == Underscores::None, "no_underscoring"),
        (program.underscores == Underscores::Second, "second_underscore"),
    ];
    let mut lines: Vec<_> =
        settings.iter().filter(|each| each.0).map(|each| format!("setting {}", each.1)).collect();
    lines.extend((!keepers.is_empty()).then(|| format!("keepers {}", list(keepers, String::clone))));
    for Library { routines, reaches, keeps_addresses } in libraries {
        let reaches = list(reaches, |name| if name.is_empty() { "//".to_owned() } else { name.clone() });
        let keeps = if *keeps_addresses { " keeps_addresses" } else { "" };
        lines.push(format!("library({}) reaches({reaches}){keeps}", list(routines, String::clone)));
    }
    for (routine, areas) in exposed {
        let areas = list(areas, |&(area, offset)| format!("{} at {offset}", area_name(program, area)));
        lines.push(format!("exposed {routine}: {areas}"));
    }
    lines
}

/// Those that are not the default.
fn flags(mut flags: Flags) -> Vec<String> {
    let mut words = Vec::new();
    words.extend((flags.level != Flags::default().level).then(|| format!("level({})", flags.level)));
    words.extend(flags.cpu.as_ref().map(|cpu| format!("cpu({})", quoted(cpu.as_bytes()))));
    words.extend((flags.traps != 0).then(|| format!("traps({})", flags.traps)));
    words.extend(flags.switches().into_iter().filter(|each| *each.1).map(|each| each.0.to_owned()));
    words
}

/// Writes the parts of one unit.
pub struct Printer<'a> {
    program: &'a Program,
    unit: &'a Unit,
    names: PrimaryMap<VarId, String>,
    labels: PrimaryMap<LabelId, String>,
    /// The variables whose names have no number, and so may hide a unit or a function.
    unnumbered: HashMap<&'a str, &'a Var>,
    is_complete: bool,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, unit: &'a Unit) -> Self {
        let mut taken: HashMap<&str, u32> = HashMap::new();
        let mut unnumbered = HashMap::new();
        let names = unit.vars.values().map(|var| {
            let count = taken.entry(&var.name).or_insert(0);
            *count += 1;
            if var.temporary || *count > 1 {
                return format!("{}.{count}", var.name);
            }
            unnumbered.insert(var.name.as_str(), var);
            var.name.clone()
        });
        let names = names.collect();
        let mut numbers = std::collections::HashSet::new();
        let labels = unit.labels.iter().map(|(id, number)| match number {
            Some(number) if numbers.insert(number) => number.to_string(),
            _ => format!("L{}", id.0),
        });
        Printer { program, unit, names, labels: labels.collect(), unnumbered, is_complete: false }
    }

    pub fn unit(&self) -> String {
        let unit = self.unit;
        let mut text = String::new();
        text += if unit.exported { "" } else { "internal " };
        text += if unit.recursive { "recursive " } else { "" };
        let params = list(&unit.params, |&var| self.name(var));
        let duty = unit.duty.map_or(String::new(), |duty| format!(", {}", word(duty)));
        let _ = match (unit.kind, unit.result) {
            (UnitKind::Main, _) => writeln!(text, "program {}", unit.name),
            (UnitKind::BlockData, _) => writeln!(text, "block data {}", unit.name),
            (UnitKind::Procedure, None) => writeln!(text, "subroutine {}({params}){duty}", unit.name),
            (UnitKind::Procedure, Some(result)) => {
                writeln!(text, "function {}({params}) result({}){duty}", unit.name, self.name(result))
            }
        };
        if self.is_complete && unit.flags != Flags::default() {
            let _ = writeln!(text, "  flags {}", flags(unit.flags.clone()).join(", "));
        }
        for var in unit.vars.keys() {
            let _ = writeln!(text, "  {}", self.declaration(var));
        }
        self.block(&unit.body, 1, &mut text);
        text + "end\n"
    }

    fn name(&self, var: VarId) -> String {
        self.names.get(var).cloned().unwrap_or_else(|| format!("?{}", var.0))
    }

    fn label(&self, label: LabelId) -> String {
        self.labels.get(label).cloned().unwrap_or_else(|| format!("?{}", label.0))
    }

    fn declaration(&self, id: VarId) -> String {
        let var = &self.unit.vars[id];
        let mut text = match (var.ty, &var.len) {
            (Type::Char, Some(len)) => format!("character*({})", self.expr(len)),
            (Type::Char, None) => "character*(*)".to_owned(),
            _ if var.storage == Storage::Procedure => "external".to_owned(),
            (ty, _) => declared_type(self.program, ty),
        };
        let _ = write!(text, " {}", self.name(id));
        if var.is_array() {
            let dim = |dim: &Dim| {
                let upper = dim.upper.as_ref().map_or("*".to_owned(), |upper| self.expr(upper));
                if dim.lower.as_int() == Some(1) {
                    upper
                } else {
                    format!("{}:{upper}", self.expr(&dim.lower))
                }
            };
            let _ = write!(text, "({})", list(&var.dims, dim));
        }
        text += &match &var.storage {
            Storage::Procedure if var.ty == Type::Char => ", external".to_owned(),
            Storage::Local | Storage::Procedure => String::new(),
            Storage::Static(values) => format!(", static{}", initial(values)),
            Storage::Area(area, offset) => format!(", in {} at {offset}", area_name(self.program, *area)),
            Storage::Dummy => ", dummy".to_owned(),
            Storage::Value => ", value".to_owned(),
            Storage::View => ", view".to_owned(),
            Storage::Automatic => ", automatic".to_owned(),
            Storage::Indirect(indirect) => {
                format!(", at [{}]", list(indirect.exprs(), |expr| self.expr(expr)))
            }
        };
        text.extend(var.dope.map(|described| dope(self.program, described)));
        text += if var.exclusive { ", exclusive" } else { "" };
        text += if var.addressed { ", addressed" } else { "" };
        text += if var.optional { ", optional" } else { "" };
        text += if var.thread_safe { ", thread_safe" } else { "" };
        text += if self.is_complete && !var.temporary && self.names[id] != var.name { ", named" } else { "" };
        if let Some(distribution) = &var.distribution {
            let cuts = list(&distribution.per_dim, |each| each.map_or("*".to_owned(), cut));
            let _ = write!(text, ", {}({cuts})", word(distribution.class));
        }
        text
    }

    fn block(&self, block: &[Stmt], depth: usize, text: &mut String) {
        block.iter().for_each(|stmt| self.stmt(stmt, depth, text));
    }

    fn stmt(&self, stmt: &Stmt, depth: usize, text: &mut String) {
        let indent = "  ".repeat(depth);
        let line = |text: &mut String, line: &str| {
            let _ = writeln!(text, "{indent}{line}");
        };
        if let StmtKind::Do(counted) = &stmt.kind {
            if !counted.reductions.is_empty() {
                line(text, &format!("!${}", self.reductions(&counted.reductions)));
            }
            counted.directive.iter().for_each(|directive| line(text, &self.loop_directive(directive)));
        }
        line(text, &self.head(stmt));
        for (position, block) in stmt.blocks().enumerate() {
            if position == 1 && !block.is_empty() {
                line(text, "else");
            }
            self.block(block, depth + 1, text);
        }
        match stmt.kind {
            StmtKind::If(..) => line(text, "end if"),
            StmtKind::Do(_) | StmtKind::While(..) => line(text, "end do"),
            StmtKind::ParBlock(_) => line(text, "!$ end parblock"),
            StmtKind::On(..) => line(text, "!$ end on"),
            _ => {}
        }
    }

    /// A statement's first line.
    pub fn head(&self, stmt: &Stmt) -> String {
        let sections = |sections| list(sections, |section| self.section(section));
        match &stmt.kind {
            StmtKind::Assign(place, value) => format!("{} = {}", self.place(place), self.expr(value)),
            StmtKind::Call(Call { callee, args, result }) => {
                let call = format!("call {}({})", self.callee(callee), list(args, |arg| self.arg(arg)));
                result.map_or(call.clone(), |result| format!("{} = {call}", self.name(result)))
            }
            StmtKind::If(condition, ..) => format!("if ({}) then", self.expr(condition)),
            StmtKind::Do(counted) => {
                let bounds = [&counted.start, &counted.end, &counted.step];
                let shown = if counted.step.as_int() == Some(1) { 2 } else { 3 };
                format!(
                    "do {} = {}",
                    self.name(counted.var),
                    list(&bounds[..shown], |bound| self.expr(bound))
                )
            }
            StmtKind::While(condition, _) => format!("do while ({})", self.expr(condition)),
            StmtKind::Label(label) => format!("{}:", self.label(*label)),
            StmtKind::Goto(label) => format!("goto {}", self.label(*label)),
            StmtKind::Switch(value, cases) => {
                let cases = list(cases, |(case, label)| format!("{case}: {}", self.label(*label)));
                format!("switch ({}) {cases}", self.expr(value))
            }
            StmtKind::Return => "return".to_owned(),
            StmtKind::Bind(var, place) => format!("bind {} to {}", self.name(*var), self.place(place)),
            StmtKind::Allocate(var) => format!("allocate {}", self.name(*var)),
            StmtKind::ParBlock(_) => "!$ start parblock".to_owned(),
            StmtKind::On(section, _) => format!("!$ start on {}", self.section(section)),
            StmtKind::Broadcast(list) => format!("!$ broadcast {}", sections(list)),
            StmtKind::Distribute(list) => format!("!$ distribute {}", sections(list)),
        }
    }

    fn reductions(&self, clauses: &[ReduceClause]) -> String {
        let clause = |clause: &ReduceClause| {
            let vars = list(std::iter::once(&clause.var).chain(&clause.indices), |&var| self.name(var));
            format!(" reduce({}: {vars})", word(clause.op))
        };
        clauses.iter().map(clause).collect()
    }

    fn loop_directive(&self, directive: &LoopDirective) -> String {
        let mut text = match &directive.sharing {
            Sharing::Distributed(how) => format!("!$ loop {}", cut(*how)),
            Sharing::On(section) => format!("!$ loop on {}", self.section(section)),
            Sharing::Copy => "!$ copy".to_owned(),
        };
        text += &self.reductions(&directive.reductions);
        if !directive.private.is_empty() {
            let _ = write!(text, " private({})", list(&directive.private, |&var| self.name(var)));
        }
        text += if directive.quiet { " quiet" } else { "" };
        text += if directive.threaded { " threaded" } else { "" };
        text += if directive.from_openmp { " openmp" } else { "" };
        text + if directive.independent { " independent" } else { "" }
    }

    pub fn section(&self, section: &Section) -> String {
        let subscript = |subscript: &Subscript| match subscript {
            Subscript::All => "*".to_owned(),
            Subscript::At(index) => self.expr(index),
            Subscript::Range(first, last) => format!("{}:{}", self.expr(first), self.expr(last)),
        };
        subscripted(self.name(section.var), list(&section.subscripts, subscript))
    }

    pub fn place(&self, place: &Place) -> String {
        let each = |subscripts| list(subscripts, |index| self.expr(index));
        let mut text = subscripted(self.name(place.var), each(place.subscripts()));
        let ty = self.unit.vars.get(place.var).map_or(Type::INT, |var| var.ty);
        for (component, subscripts) in self.program.records.selected(ty, place) {
            text = subscripted(format!("{text}%{}", component.name), each(subscripts));
        }
        if self.is_complete && place.within != Within::Storage {
            format!("{text}{{{}}}", word(place.within))
        } else {
            text
        }
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Unit(unit) => match self.program.units.get(*unit).map_or("?", |unit| &unit.name) {
                name if self.unnumbered.contains_key(name) => format!("::{name}"),
                name => name.to_owned(),
            },
            Callee::External(name) => format!("external {name}"),
            Callee::Dummy(var) if self.unit.is_address(*var) => format!("@({})", self.name(*var)),
            Callee::Dummy(var) => self.name(*var),
            Callee::Runtime(function) => format!("@{}", function.name),
        }
    }

    fn arg(&self, arg: &Arg) -> String {
        match arg {
            Arg::Ref(place) if self.unit.vars.get(place.var).is_some_and(|var| var.ty == Type::Char) => {
                format!("%ref({})", self.place(place))
            }
            Arg::Ref(place) | Arg::Text(Text::Place(place)) => self.place(place),
            Arg::Temp(value) => format!("({})", self.expr(value)),
            Arg::Value(value) if matches!(value.kind, ExprKind::Const(_)) => self.expr(value),
            Arg::Value(value) => format!("%val({})", self.expr(value)),
            Arg::Text(Text::Literal(bytes)) => quoted(bytes),
            Arg::Text(Text::Substring(place, first, last)) => {
                format!("{}({}:{})", self.place(place), self.expr(first), self.expr(last))
            }
            Arg::Bytes(bytes) => format!("%bytes({})", quoted(bytes)),
            Arg::Words(words) => format!("[{}]", list(words, |word| self.expr(word))),
            Arg::Procedure(callee, None) => self.callee(callee),
            Arg::Procedure(callee, Some(len)) => {
                format!("%procedure({}, {})", self.callee(callee), self.expr(len))
            }
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.operand(expr, 0)
    }

    /// A `%` goes before a function that an array hides.
    fn applied(&self, function: &str, operands: String) -> String {
        let is_hidden = self.unnumbered.get(function).is_some_and(|var| var.is_array());
        format!("{}{function}({operands})", if is_hidden { "%" } else { "" })
    }

    /// In parentheses, unless it binds at least as tightly as `tightness`.
    fn operand(&self, expr: &Expr, tightness: u8) -> String {
        let each = |operands: &[&Expr]| list(operands, |operand| self.expr(operand));
        let (level, text) = match &expr.kind {
            ExprKind::Const(value) => {
                let text = constant(expr.ty, *value);
                (if text.starts_with('-') { SUM } else { ATOM }, text)
            }
            ExprKind::Load(place) => (ATOM, self.place(place)),
            ExprKind::Unary(UnaryOp::Neg, operand) if operand.as_const().is_some() => {
                (SUM, format!("-({})", self.expr(operand)))
            }
            ExprKind::Unary(UnaryOp::Neg, operand) => (SUM, format!("-{}", self.operand(operand, POWER))),
            ExprKind::Unary(UnaryOp::Not, operand) => (NOT, format!(".not. {}", self.operand(operand, ATOM))),
            ExprKind::Binary(op, left, right) => {
                let (level, sign) = operator(*op);
                let left_level = if *op == BinaryOp::Pow || op.is_comparison() { level + 1 } else { level };
                (level, format!("{}{sign}{}", self.operand(left, left_level), self.operand(right, level + 1)))
            }
            ExprKind::Convert(value) => (ATOM, self.applied(&conversion(expr.ty), self.expr(value))),
            ExprKind::Intrinsic(function, operands) => {
                (ATOM, self.applied(&word(function), list(operands, |operand| self.expr(operand))))
            }
            ExprKind::Select(condition, then, otherwise) => {
                (ATOM, self.applied("merge", each(&[then, otherwise, condition])))
            }
            ExprKind::Field(var, field) => {
                let (function, dim) = match *field {
                    Field::Base => ("base", None),
                    Field::Present => ("present", None),
                    Field::ElementBytes => ("len", None),
                    Field::Bound(dim, Side::Lower) => ("lbound", Some(dim)),
                    Field::Bound(dim, Side::Upper) => ("ubound", Some(dim)),
                    Field::Stride(dim) => ("stride", Some(dim)),
                };
                let dim = dim.map(|dim| format!(", {}", dim + 1)).unwrap_or_default();
                (ATOM, self.applied(function, self.name(*var) + &dim))
            }
            ExprKind::Runtime(function, args) => {
                (ATOM, format!("@{}({})", function.name, list(args, |arg| self.arg(arg))))
            }
        };
        if level < tightness { format!("({text})") } else { text }
    }
}

const NOT: u8 = 4;
const SUM: u8 = 6;
const POWER: u8 = 8;
const ATOM: u8 = 9;

fn operator(op: BinaryOp) -> (u8, &'static str) {
    match op {
        BinaryOp::Xor => (1, " .neqv. "),
        BinaryOp::Or => (2, " .or. "),
        BinaryOp::And => (3, " .and. "),
        BinaryOp::Eq => (5, " == "),
        BinaryOp::Ne => (5, " /= "),
        BinaryOp::Lt => (5, " < "),
        BinaryOp::Le => (5, " <= "),
        BinaryOp::Gt => (5, " > "),
        BinaryOp::Ge => (5, " >= "),
        BinaryOp::Add => (SUM, " + "),
        BinaryOp::Sub => (SUM, " - "),
        BinaryOp::Mul => (7, "*"),
        BinaryOp::Div => (7, "/"),
        BinaryOp::Pow => (POWER, "**"),
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl FnMut(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

fn subscripted(name: String, subscripts: String) -> String {
    if subscripts.is_empty() { name } else { format!("{name}({subscripts})") }
}

fn declared_type(program: &Program, ty: Type) -> String {
    program.records.of(ty).map_or_else(|| type_name(ty), |record| format!("record {}", record.name))
}

fn dope(program: &Program, Described { role, ty, length, rank, varying, is_packed }: Described) -> String {
    let ty = match (ty, length) {
        (Type::Char, Some(length)) => format!("character*({length})"),
        (Type::Char, None) => "character*(*)".to_owned(),
        _ => declared_type(program, ty),
    };
    let varying = if varying == Varying::Nothing { String::new() } else { format!(", {}", word(varying)) };
    format!(", {}[{ty}, {rank}{varying}{}]", word(role), if is_packed { ", packed" } else { "" })
}

fn word(variant: impl std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

fn cut(cut: DimDistribution) -> String {
    match cut.partition {
        Partition::Scatter(1) => format!("scatter {}", word(cut.mapping)),
        partition => format!("{} {}", word(partition), word(cut.mapping)),
    }
}

/// As a declaration spells it.
pub fn type_name(ty: Type) -> String {
    match ty {
        Type::Int(_) => format!("integer*{}", ty.bytes()),
        Type::Real(_) => format!("real*{}", ty.kind()),
        Type::Complex(_) => format!("complex*{}", 2 * ty.kind()),
        Type::Logical(_) => format!("logical*{}", ty.bytes()),
        Type::Char => "character".to_owned(),
        Type::Record(_) => "record".to_owned(),
    }
}

pub(crate) fn conversion(ty: Type) -> String {
    word(ty).replace(['(', ')'], "")
}

fn constant(ty: Type, value: Const) -> String {
    let real = |Float(value): Float| match ty {
        Type::Real(kind) | Type::Complex(kind) if !value.is_finite() => match value {
            f64::INFINITY => format!("Inf_{kind}"),
            f64::NEG_INFINITY => format!("-Inf_{kind}"),
            _ if Float(value) == Float(f64::NAN) => format!("NaN_{kind}"),
            _ => format!("NaN{:016x}_{kind}", value.to_bits()),
        },
        Type::Real(4) | Type::Complex(4) => format!("{:?}", value as f32),
        _ => {
            let text = format!("{value:?}");
            if text.contains('e') { text.replace('e', "d") } else { text + "d0" }
        }
    };
    let wide = |value: WideFloat| match value.is_finite() {
        true => format!("{}_{}", value.shortest(ty.kind()), ty.kind()),
        false => real(Float(value.narrowed(8))),
    };
    match value {
        Const::WideReal(value) => wide(value),
        Const::WideComplex(re, im) => format!("({}, {})", wide(re), wide(im)),
        Const::Int(value) if ty == Type::INT => value.to_string(),
        Const::Int(value) => format!("{value}_{}", ty.bytes()),
        Const::Real(value) => real(value),
        Const::Complex(re, im) => format!("({}, {})", real(re), real(im)),
        Const::Logical(value) if ty == Type::BOOL => format!(".{value}."),
        Const::Logical(value) => format!(".{value}._{}", ty.bytes()),
    }
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

fn area_name(program: &Program, id: AreaId) -> String {
    match program.areas.get(id).map(|area| &area.name) {
        Some(AreaName::Common(name)) => format!("/{name}/"),
        Some(AreaName::Global { module, name }) => format!("{module}::{name}"),
        _ => format!("#{}", id.0),
    }
}

fn initial(values: &[Initial]) -> String {
    let show = |Initial { offset, count, value }: &Initial| {
        let value = match value {
            Datum::Number(ty, value) => constant(*ty, *value),
            Datum::Bytes(bytes) => quoted(bytes),
        };
        if *count == 1 { format!("{offset}: {value}") } else { format!("{offset}: {count}*{value}") }
    };
    if values.is_empty() { String::new() } else { format!(" = {{{}}}", list(values, show)) }
}
