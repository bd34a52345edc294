//! The IR as text, in a notation close to Fortran's.
//!
//! Names that the compiler made, or that a unit has twice, end in `.` and a number. An argument is
//! an address unless it is `%val(x)`; `(x)` is the address of a copy.

use std::collections::HashMap;
use std::fmt::Write;

use super::*;

/// The whole program.
pub fn program(program: &Program) -> String {
    let mut text = String::new();
    for (word, names) in [("host", &program.foreign.host), ("pure", &program.foreign.pure)] {
        if !names.is_empty() {
            let _ = writeln!(text, "{word} {}", Vec::from_iter(names.iter().map(String::as_str)).join(", "));
        }
    }
    for (id, area) in program.areas.iter() {
        let _ =
            writeln!(text, "area {}, {} bytes{}", area_name(program, id), area.bytes, initial(&area.initial));
    }
    for unit in program.units.values() {
        if !text.is_empty() {
            text.push('\n');
        }
        text += &Printer::new(program, unit).unit();
    }
    text
}

/// Writes the parts of one unit.
pub struct Printer<'a> {
    program: &'a Program,
    unit: &'a Unit,
    names: PrimaryMap<VarId, String>,
    labels: PrimaryMap<LabelId, String>,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a Program, unit: &'a Unit) -> Self {
        let mut taken: HashMap<&str, u32> = HashMap::new();
        let names = unit.vars.values().map(|var| {
            let count = taken.entry(&var.name).or_insert(0);
            *count += 1;
            if var.temporary || *count > 1 { format!("{}.{count}", var.name) } else { var.name.clone() }
        });
        let names = names.collect();
        let mut numbers = std::collections::HashSet::new();
        let labels = unit.labels.iter().map(|(id, number)| match number {
            Some(number) if numbers.insert(number) => number.to_string(),
            _ => format!("L{}", id.0),
        });
        Printer { program, unit, names, labels: labels.collect() }
    }

    pub fn unit(&self) -> String {
        let unit = self.unit;
        let mut text = String::new();
        text += if unit.exported { "" } else { "internal " };
        text += if unit.recursive { "recursive " } else { "" };
        let params = list(&unit.params, |&var| self.name(var));
        let _ = match (unit.kind, unit.result) {
            (UnitKind::Main, _) => writeln!(text, "program {}", unit.name),
            (UnitKind::BlockData, _) => writeln!(text, "block data {}", unit.name),
            (UnitKind::Procedure, None) => writeln!(text, "subroutine {}({params})", unit.name),
            (UnitKind::Procedure, Some(result)) => {
                writeln!(text, "function {}({params}) result({})", unit.name, self.name(result))
            }
        };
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
            _ if var.storage == Storage::Procedure => return format!("external {}", self.name(id)),
            (Type::Char, Some(len)) => format!("character*({})", self.expr(len)),
            (Type::Char, None) => "character*(*)".to_owned(),
            (ty, _) => type_name(ty),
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
            Storage::Local | Storage::Procedure => String::new(),
            Storage::Static(values) => format!(", static{}", initial(values)),
            Storage::Area(area, offset) => format!(", in {} at {offset}", area_name(self.program, *area)),
            Storage::Dummy => ", dummy".to_owned(),
            Storage::Value => ", value".to_owned(),
            Storage::View => ", view".to_owned(),
            Storage::Automatic => ", automatic".to_owned(),
        };
        text += if var.exclusive { ", exclusive" } else { "" };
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
        if let StmtKind::Do(counted) = &stmt.kind
            && let Some(directive) = &counted.directive
        {
            line(text, &self.loop_directive(directive));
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

    fn loop_directive(&self, directive: &LoopDirective) -> String {
        let mut text = match &directive.sharing {
            Sharing::Distributed(how) => format!("!$ loop {}", cut(*how)),
            Sharing::On(section) => format!("!$ loop on {}", self.section(section)),
            Sharing::Copy => "!$ copy".to_owned(),
        };
        for clause in &directive.reductions {
            let vars = list(std::iter::once(&clause.var).chain(&clause.indices), |&var| self.name(var));
            let _ = write!(text, " reduce({}: {vars})", word(clause.op));
        }
        if !directive.private.is_empty() {
            let _ = write!(text, " private({})", list(&directive.private, |&var| self.name(var)));
        }
        text + if directive.independent { " independent" } else { "" }
    }

    pub fn section(&self, section: &Section) -> String {
        let subscript = |subscript: &Subscript| match subscript {
            Subscript::All => "*".to_owned(),
            Subscript::At(index) => self.expr(index),
            Subscript::Range(first, last) => format!("{}:{}", self.expr(first), self.expr(last)),
        };
        self.subscripted(section.var, list(&section.subscripts, subscript))
    }

    pub fn place(&self, place: &Place) -> String {
        self.subscripted(place.var, list(place.subscripts(), |index| self.expr(index)))
    }

    fn subscripted(&self, var: VarId, subscripts: String) -> String {
        if subscripts.is_empty() { self.name(var) } else { format!("{}({subscripts})", self.name(var)) }
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Unit(unit) => self.program.units.get(*unit).map_or("?", |unit| &unit.name).into(),
            Callee::External(name) => format!("external {name}"),
            Callee::Dummy(var) => self.name(*var),
            Callee::Runtime(function) => format!("@{}", function.name),
        }
    }

    fn arg(&self, arg: &Arg) -> String {
        match arg {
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
            Arg::Procedure(callee, _) => self.callee(callee),
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.operand(expr, 0)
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
            ExprKind::Unary(UnaryOp::Neg, operand) => (SUM, format!("-{}", self.operand(operand, POWER))),
            ExprKind::Unary(UnaryOp::Not, operand) => (NOT, format!(".not. {}", self.operand(operand, ATOM))),
            ExprKind::Binary(op, left, right) => {
                let (level, sign) = operator(*op);
                let left_level = if *op == BinaryOp::Pow || op.is_comparison() { level + 1 } else { level };
                (level, format!("{}{sign}{}", self.operand(left, left_level), self.operand(right, level + 1)))
            }
            ExprKind::Convert(value) => (ATOM, format!("{}({})", conversion(expr.ty), self.expr(value))),
            ExprKind::Intrinsic(function, operands) => {
                (ATOM, format!("{}({})", word(function), list(operands, |operand| self.expr(operand))))
            }
            ExprKind::Select(condition, then, otherwise) => {
                (ATOM, format!("merge({})", each(&[then, otherwise, condition])))
            }
            ExprKind::Field(var, field) => {
                let (function, dim) = match *field {
                    Field::Base => ("base", None),
                    Field::ElementBytes => ("len", None),
                    Field::Bound(dim, Side::Lower) => ("lbound", Some(dim)),
                    Field::Bound(dim, Side::Upper) => ("ubound", Some(dim)),
                    Field::Stride(dim) => ("stride", Some(dim)),
                };
                let dim = dim.map(|dim| format!(", {}", dim + 1)).unwrap_or_default();
                (ATOM, format!("{function}({}{dim})", self.name(*var)))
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
        Type::Real(_) => format!("real*{}", ty.bytes()),
        Type::Complex(_) => format!("complex*{}", ty.bytes()),
        Type::Logical(_) => format!("logical*{}", ty.bytes()),
        Type::Char => "character".to_owned(),
    }
}

fn conversion(ty: Type) -> String {
    word(ty).replace(['(', ')'], "")
}

fn constant(ty: Type, value: Const) -> String {
    let real = |Float(value): Float| match ty {
        Type::Real(4) | Type::Complex(4) => format!("{:?}", value as f32),
        _ if !value.is_finite() => format!("{value:?}"),
        _ => {
            let text = format!("{value:?}");
            if text.contains('e') { text.replace('e', "d") } else { text + "d0" }
        }
    };
    match value {
        Const::Int(value) if ty == Type::INT => value.to_string(),
        Const::Int(value) => format!("{value}_{}", ty.bytes()),
        Const::Real(value) => real(value),
        Const::Complex(re, im) => format!("({}, {})", real(re), real(im)),
        Const::Logical(value) => format!(".{value}."),
    }
}

fn quoted(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.escape_ascii())
}

fn area_name(program: &Program, id: AreaId) -> String {
    match program.areas.get(id).and_then(|area| area.common.as_ref()) {
        Some(name) => format!("/{name}/"),
        None => format!("#{}", id.0),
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
