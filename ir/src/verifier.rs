//! Checks the IR's rules, naming the unit and the statement at fault.

use std::collections::HashSet;

use super::diagnostic::Diagnostic;
use super::print::Printer;
use super::source::Span;
use super::visit::{self, Part};
use super::*;

type Check = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

/// The first broken rule, if there is one.
pub fn verify(program: &Program) -> Result<(), Diagnostic> {
    let (mut names, mut ids) = (HashSet::new(), HashSet::new());
    for unit in program.units.values() {
        if !names.insert(&unit.name) {
            return Err(Diagnostic::error(unit.span, format!("two units are named {}", unit.name)));
        }
        let (placed, visible) = (HashSet::new(), HashSet::new());
        let mut verifier = Verifier { program, unit, at: unit.span, ids: &mut ids, placed, visible };
        verifier
            .unit()
            .map_err(|fault| Diagnostic::error(verifier.at, format!("in {}: {fault}", unit.name)))?;
    }
    if let Some((_, record)) =
        program.records.iter().find(|each| each.1.components.values().any(|each| each.ty == Type::Char))
    {
        return Err(Diagnostic::error(
            Span::default(),
            format!("the record {} holds characters", record.name),
        ));
    }
    for (_, record) in program.records.iter() {
        for own in record.components.values() {
            own.dope().map_or(Ok(()), |described| dope(program, described, own.ty, &own.shape())).map_err(
                |fault| {
                    Diagnostic::error(
                        Span::default(),
                        format!("component {}%{}: {fault}", record.name, own.name),
                    )
                },
            )?;
        }
    }
    let mut areas = program.areas.values();
    areas
        .try_for_each(|area| fits(&area.initial, area.bytes))
        .map_err(|fault| Diagnostic::error(Span::default(), fault))
}

/// Of storage with this mark, type and bounds.
fn dope(program: &Program, described: Described, ty: Type, dims: &[Dim]) -> Check {
    ensure!(described.rank <= limits::RANK, "its rank is too high");
    ensure!(
        !described.ty.is_record() || program.records.of(described.ty).is_some(),
        "there is no such record"
    );
    let words = described.words() as i64;
    let ends = |dim: &Dim| [Some(&dim.lower), dim.upper.as_ref()].map(|end| end?.as_int());
    let is_fit = matches!(dims, [dim] if ends(dim) == [Some(0), Some(words - 1)]);
    ensure!(ty == Type::LONG && is_fit, "such a dope is {words} words, counted from 0");
    Ok(())
}

fn fits(values: &[Initial], bytes: u64) -> Check {
    for Initial { offset, count, value } in values {
        let size = match value {
            Datum::Number(ty, value) => constant(*ty, *value).map(|()| ty.bytes())?,
            Datum::Bytes(bytes) => bytes.len() as u64,
        };
        let end = u128::from(*offset) + u128::from(*count) * u128::from(size);
        ensure!(end <= bytes.into(), "the initial value at {offset} lies outside its storage");
    }
    Ok(())
}

fn constant(ty: Type, value: Const) -> Check {
    let agree = matches!(
        (ty, value),
        (Type::Int(_), Const::Int(_))
            | (Type::Real(..=8), Const::Real(_))
            | (Type::Complex(..=8), Const::Complex(..))
            | (Type::Real(10..), Const::WideReal(_))
            | (Type::Complex(10..), Const::WideComplex(..))
            | (Type::Logical(_), Const::Logical(_))
    );
    ensure!(agree, "{value:?} is not of type {ty:?}");
    Ok(())
}

fn is_logical(ty: Type) -> bool {
    matches!(ty, Type::Logical(_))
}

struct Verifier<'a> {
    program: &'a Program,
    unit: &'a Unit,
    /// What is being checked.
    at: Span,
    /// Those of the program's statements so far.
    ids: &'a mut HashSet<StmtId>,
    placed: HashSet<LabelId>,
    /// The labels of the current block and of those around it.
    visible: HashSet<LabelId>,
}

impl<'a> Verifier<'a> {
    fn unit(&mut self) -> Check {
        let unit = self.unit;
        for &param in &unit.params {
            let var = self.var(param)?;
            let passed = matches!(var.storage, Storage::Dummy | Storage::Value | Storage::Procedure);
            ensure!(passed, "the parameter {} has storage of its own", var.name);
            ensure!(
                var.storage != Storage::Value || !unit.exported || var.temporary,
                "{} is passed by value",
                var.name
            );
        }
        if let Some(result) = unit.result {
            ensure!(!self.var(result)?.is_array(), "the result is an array");
            ensure!(!self.var(result)?.ty.is_record(), "the result is a record");
        }
        ensure!(unit.duty.is_none() || !unit.params.is_empty(), "it has a duty, and no parameter");
        for (id, var) in unit.vars.iter() {
            self.at = var.span;
            self.declaration(id, var).map_err(|fault| format!("variable {}: {fault}", var.name))?;
        }
        self.block(&unit.body)
    }

    fn var(&self, var: VarId) -> Result<&'a Var, String> {
        self.unit.vars.get(var).ok_or_else(|| format!("there is no variable {}", var.0))
    }

    fn declaration(&self, id: VarId, var: &Var) -> Check {
        for size in var.shape_exprs() {
            ensure!(size.ty.is_int(), "a bound or length is not an integer");
            self.part(Part::Expr(size))?;
        }
        if let Some(distribution) = &var.distribution {
            ensure!(distribution.per_dim.len() == var.dims.len(), "its distribution has another rank");
        }
        if var.ty.is_record() {
            ensure!(self.program.records.of(var.ty).is_some(), "there is no such record");
            ensure!(var.storage != Storage::Value, "a record is passed by value");
        }
        if let Some(described) = var.dope {
            dope(self.program, described, var.ty, &var.dims)?;
        }
        let is_passed = matches!(var.storage, Storage::Dummy | Storage::Procedure);
        ensure!(is_passed || !var.optional, "it is optional, and is not passed by address");
        let bytes = || var.bytes().ok_or("its size is not constant");
        match &var.storage {
            Storage::Local => drop(bytes()?),
            Storage::Static(values) => fits(values, bytes()?)?,
            Storage::Area(area, offset) => {
                let area = self.program.areas.get(*area).ok_or("there is no such area")?;
                ensure!(offset.saturating_add(bytes()?) <= area.bytes, "it lies outside its area");
                let fills = (*offset, bytes()?) == (0, area.bytes);
                ensure!(
                    fills || var.temporary || !matches!(area.name, AreaName::Global { .. }),
                    "it is only part of a global"
                );
            }
            Storage::Dummy | Storage::Value | Storage::Procedure => {
                ensure!(self.unit.params.contains(&id) || self.unit.result == Some(id), "it is no parameter");
            }
            Storage::View | Storage::Automatic => {}
            Storage::Indirect(indirect) => {
                ensure!(indirect.strides.len() == var.dims.len(), "it needs a stride for each dimension");
                ensure!(indirect.exprs().all(|expr| expr.ty == Type::LONG), "its address is not of kind 8");
                ensure!(var.len.is_some() == (var.ty == Type::Char), "it needs a length");
                ensure!(!self.unit.inputs_of(id).contains(&id), "its address depends on itself");
                ensure!(self.unit.result != Some(id), "it is the result");
            }
        }
        Ok(())
    }

    fn block(&mut self, block: &[Stmt]) -> Check {
        let labels = || {
            block.iter().filter_map(|stmt| {
                if let StmtKind::Label(label) = stmt.kind { Some((label, stmt.span)) } else { None }
            })
        };
        for (label, span) in labels() {
            self.at = span;
            ensure!(label.index() < self.unit.labels.len(), "there is no label {}", label.0);
            ensure!(self.placed.insert(label), "a label stands in two places");
            self.visible.insert(label);
        }
        for stmt in block {
            self.at = stmt.span;
            ensure!(self.ids.insert(stmt.id), "two statements have the id {:?}", stmt.id);
            let shown = || Printer::new(self.program, self.unit).head(stmt);
            self.stmt(stmt).map_err(|fault| format!("`{}`: {fault}", shown()))?;
            stmt.blocks().try_for_each(|inner| self.block(inner))?;
        }
        for (label, _) in labels() {
            self.visible.remove(&label);
        }
        Ok(())
    }

    fn stmt(&self, stmt: &Stmt) -> Check {
        visit::parts(stmt).into_iter().try_for_each(|part| self.part(part))?;
        let reachable = stmt.targets().iter().all(|label| self.visible.contains(label));
        ensure!(reachable, "the label is not in this block or one around it");
        match &stmt.kind {
            StmtKind::Assign(place, value) => {
                let ty = self.element(place)?;
                ensure!(ty == value.ty, "{:?} is assigned to {ty:?}", value.ty);
            }
            StmtKind::Call(call) => self.call(call)?,
            StmtKind::If(condition, ..) | StmtKind::While(condition, _) => {
                ensure!(is_logical(condition.ty), "the condition is not logical");
            }
            StmtKind::Do(counted) => {
                let ty = self.direct(counted.var)?;
                let agree = [&counted.start, &counted.end, &counted.step].iter().all(|bound| bound.ty == ty);
                ensure!(ty.is_int() && agree, "the variable and bounds are not of one integer type");
                if let Some(LoopDirective { sharing: Sharing::On(section), .. }) = &counted.directive {
                    self.section(section)?;
                }
            }
            StmtKind::Switch(value, _) => {
                ensure!(value.ty.is_int(), "the value is not an integer");
            }
            StmtKind::Bind(var, _) => {
                ensure!(self.var(*var)?.storage == Storage::View, "it is no view");
            }
            StmtKind::Allocate(var) => {
                ensure!(self.var(*var)?.storage == Storage::Automatic, "it is not automatic");
            }
            StmtKind::On(section, _) => self.section(section)?,
            StmtKind::Broadcast(sections) | StmtKind::Distribute(sections) => {
                sections.iter().try_for_each(|section| self.section(section))?;
            }
            StmtKind::Label(_) | StmtKind::Goto(_) | StmtKind::Return | StmtKind::ParBlock(_) => {}
        }
        Ok(())
    }

    fn section(&self, section: &Section) -> Check {
        ensure!(!self.var(section.var)?.ty.is_record(), "a directive names a record");
        ensure!(
            self.var(section.var)?.dims.len() == section.subscripts.len(),
            "a section has the wrong rank"
        );
        Ok(())
    }

    /// The type of a place that must be one value.
    fn element(&self, place: &Place) -> Result<Type, String> {
        let (var, (name, ty, rank)) = (self.var(place.var)?, self.path(place)?);
        ensure!(rank == 0, "{name} needs subscripts");
        ensure!(var.storage != Storage::Procedure, "{} is a procedure", var.name);
        Ok(ty)
    }

    /// The type of a scalar that a statement names without a place.
    fn direct(&self, var: VarId) -> Result<Type, String> {
        ensure!(!self.var(var)?.is_indirect(), "{} is indirect", self.var(var)?.name);
        self.element(&Place::of(var))
    }

    /// Follows a place's path, to the name, type and rank of what it leads to.
    fn path(&self, place: &Place) -> Result<(&'a str, Type, usize), String> {
        let var = self.var(place.var)?;
        let (mut name, mut ty, mut rank) = (var.name.as_str(), var.ty, var.dims.len());
        for step in place.path() {
            match step {
                Projection::Element(subscripts) => {
                    let count = subscripts.len();
                    ensure!(count > 0 && count == std::mem::take(&mut rank), "{name} has {count} subscripts");
                }
                Projection::Component(id) => {
                    ensure!(rank == 0, "{name} needs subscripts");
                    let found = self.program.records.of(ty).and_then(|record| record.components.get(*id));
                    let component = found.ok_or_else(|| format!("{name} has no such component"))?;
                    (name, ty, rank) = (&component.name, component.ty, component.dims.len());
                }
            }
        }
        Ok((name, ty, rank))
    }

    fn callee(&self, callee: &Callee) -> Check {
        match callee {
            Callee::Unit(unit) => {
                ensure!(unit.index() < self.program.units.len(), "there is no such unit");
            }
            Callee::Dummy(var) => {
                let is_dummy = self.var(*var)?.storage == Storage::Procedure;
                ensure!(is_dummy || self.direct(*var)? == Type::LONG, "a variable is called");
            }
            Callee::External(_) | Callee::Runtime(_) => {}
        }
        Ok(())
    }

    fn call(&self, call: &Call) -> Check {
        self.callee(&call.callee)?;
        let result = call.result.map(|result| self.direct(result)).transpose()?;
        ensure!(!result.is_some_and(Type::is_record), "the result is a record");
        if let Callee::Runtime(function) = call.callee {
            ensure!(result.is_none() || result == function.result, "the result has the wrong type");
            return self.runtime_args(function, &call.args);
        }
        for arg in &call.args {
            match arg {
                Arg::Procedure(callee, _) => self.callee(callee)?,
                Arg::Words(_) => return Err("only the runtime takes words".into()),
                Arg::Text(text) => self.text(text)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn text(&self, text: &Text) -> Check {
        if let Some(place) = text.place() {
            ensure!(self.var(place.var)?.ty == Type::Char, "a number is passed as text");
        }
        Ok(())
    }

    fn runtime_args(&self, function: &RuntimeFn, args: &[Arg]) -> Check {
        ensure!(
            function.params.len() == args.len(),
            "{} takes {} arguments",
            function.name,
            function.params.len()
        );
        for (position, pair) in function.params.iter().zip(args).enumerate() {
            let agree = match pair {
                (Param::Value(ty), Arg::Value(value)) => *ty == value.ty,
                (Param::Address(_), Arg::Ref(_) | Arg::Temp(_) | Arg::Bytes(_) | Arg::Procedure(..)) => true,
                (Param::Text(_), Arg::Text(text)) => self.text(text).is_ok(),
                (Param::Words, Arg::Words(words)) => words.iter().all(|word| word.ty == Type::LONG),
                _ => false,
            };
            ensure!(agree, "argument {} of {} is not {:?}", position + 1, function.name, pair.0);
        }
        Ok(())
    }

    fn part(&self, part: Part) -> Check {
        match part {
            Part::Place(place) => {
                self.path(place)?;
                ensure!(place.indices().all(|index| index.ty.is_int()), "a subscript is no integer");
                place.indices().try_for_each(|index| self.part(Part::Expr(index)))
            }
            Part::Expr(expr) => {
                visit::operands(expr).into_iter().try_for_each(|operand| self.part(operand))?;
                ensure!(
                    self.is_typed(expr)?,
                    "{} is ill typed",
                    Printer::new(self.program, self.unit).expr(expr)
                );
                Ok(())
            }
        }
    }

    fn is_typed(&self, expr: &Expr) -> Result<bool, String> {
        use BinaryOp::*;
        let ty = expr.ty;
        let has_bits = ty.is_int() || is_logical(ty);
        Ok(ty.is_value()
            && match &expr.kind {
                ExprKind::Const(value) => constant(ty, *value).is_ok(),
                ExprKind::Load(place) => self.element(place)? == ty,
                ExprKind::Unary(UnaryOp::Neg, operand) => operand.ty == ty && !is_logical(ty),
                ExprKind::Unary(UnaryOp::Not, operand) => operand.ty == ty && has_bits,
                ExprKind::Binary(op, left, right) => match op {
                    Eq | Ne => left.ty == right.ty && ty == Type::BOOL,
                    Lt | Le | Gt | Ge => {
                        left.ty == right.ty && ty == Type::BOOL && !matches!(left.ty, Type::Complex(_))
                    }
                    And | Or | Xor => left.ty == ty && right.ty == ty && has_bits,
                    Add | Sub | Mul | Div => left.ty == ty && right.ty == ty && !is_logical(ty),
                    Pow => left.ty == ty && (right.ty == ty || right.ty.is_int()) && !is_logical(ty),
                },
                ExprKind::Convert(_) => true,
                ExprKind::Intrinsic(function, operands) => intrinsic_is_typed(ty, *function, operands),
                ExprKind::Select(condition, then, otherwise) => {
                    is_logical(condition.ty) && then.ty == ty && otherwise.ty == ty
                }
                ExprKind::Field(var, field) => {
                    let var = self.var(*var)?;
                    ty == Type::LONG
                        && match *field {
                            Field::Base | Field::Present => true,
                            Field::ElementBytes => var.ty == Type::Char,
                            Field::Bound(dim, Side::Upper) => {
                                var.dims.get(dim).is_some_and(|dim| dim.upper.is_some())
                            }
                            Field::Bound(dim, Side::Lower) | Field::Stride(dim) => dim < var.dims.len(),
                        }
                }
                ExprKind::Runtime(function, args) => {
                    self.runtime_args(function, args)?;
                    function.effect == Effect::Pure && function.result == Some(ty)
                }
            })
    }
}

fn intrinsic_is_typed(ty: Type, function: Intrinsic, operands: &[Expr]) -> bool {
    use Intrinsic::*;
    let count = match function {
        MulAdd => 3,
        Minimum | Maximum => 2,
        Min | Max | Mod | Sign | Atan2 | Complex | ShiftLeft | ShiftRight | ShiftRightSigned => 2,
        _ => 1,
    };
    operands.len() == count
        && operands.iter().all(|operand| operand.ty == operands[0].ty)
        && function.result(operands[0].ty) == ty
        && (ty != operands[0].ty || !matches!(function, Imag | Complex))
}
