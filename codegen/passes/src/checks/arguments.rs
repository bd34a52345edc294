//! Checks that no absent argument is used, and that none is shorter than its dummy.

use oxyc_ir::build::{self, Code};
use oxyc_ir::source::Sources;
use oxyc_ir::visit::{self, Part};
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Expr, ExprKind, Field, Place, Program, Stmt, StmtKind, Storage, Text, Type,
    Unit, Var, VarId, fold, library,
};

pub fn arguments(program: &mut Program, sources: &Sources) {
    for id in program.units.keys() {
        let flags = &program.units[id].flags;
        if !(flags.checks_pointers || flags.checks_lengths) {
            continue;
        }
        let mut body = std::mem::take(&mut program.units[id].body);
        visit::rewrite(&mut body, &mut |stmt, block| {
            let mut checker = Checker { program, unit: &program.units[id], faults: Vec::new(), asked: None };
            checker.statement(&stmt);
            let mut code = Code::new(stmt.span);
            for (condition, message) in checker.faults {
                let texts =
                    [message, sources.location(stmt.span)].map(|text| Arg::Text(Text::Literal(text.into())));
                code.when(Some(condition), |code| code.call(&library::RUNTIME_ERROR, texts));
            }
            block.extend(code.block.into_iter().chain([stmt]));
        });
        program.units[id].body = body;
    }
}

struct Checker<'p> {
    program: &'p Program,
    unit: &'p Unit,
    /// When each happens, and its message.
    faults: Vec<(Expr, String)>,
    /// The indirect variable whose bound or address is being followed.
    asked: Option<VarId>,
}

/// The conditions under which an operand is evaluated.
type Guards<'g> = &'g [Expr];

impl Checker<'_> {
    fn note(&mut self, condition: Expr, message: String) {
        let fault = (condition, message);
        if fault.0 != Expr::bool(false) && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        let flags = &self.unit.flags;
        let call = if let StmtKind::Call(call) = &stmt.kind { Some(call) } else { None };
        for part in visit::parts(stmt).into_iter().filter(|_| flags.checks_pointers) {
            match (part, call) {
                (Part::Place(place), Some(call)) if place.is_whole() && self.is_passed_on(call, place) => {}
                _ => self.part(part, &[]),
            }
        }
        if let Some(Call { callee: Callee::Unit(callee), args, .. }) = call.filter(|_| flags.checks_lengths) {
            let callee = &self.program.units[*callee];
            for (arg, &param) in args.iter().zip(&callee.params) {
                if let Some((has, wants)) =
                    self.room(arg, &callee.vars[param]).zip(self.need(callee, param, args))
                {
                    let name = callee.name.rsplit([':', '$']).next().unwrap_or_default();
                    let message =
                        format!("the argument for `{}` of `{name}` is too short", callee.vars[param].name);
                    self.note(fold::binary(BinaryOp::Lt, has, wants), message);
                }
            }
        }
    }

    /// Whether the callee may take it for an optional dummy.
    fn is_passed_on(&self, call: &Call, place: &Place) -> bool {
        let Callee::Unit(callee) = call.callee else { return !matches!(call.callee, Callee::Runtime(_)) };
        let callee = &self.program.units[callee];
        let takes =
            |(arg, &param): (&Arg, &VarId)| arg.place() == Some(place) && !callee.vars[param].optional;
        !call.args.iter().zip(&callee.params).any(takes)
    }

    fn part(&mut self, part: Part, guards: Guards) {
        let expr = match part {
            Part::Place(place) => {
                place.indices().for_each(|index| self.part(Part::Expr(index), guards));
                return self.touch(place.var, self.asked.unwrap_or(place.var), guards);
            }
            Part::Expr(expr) => expr,
        };
        let under = |test: &Expr, holds: bool| {
            let test = test.clone().to(Type::BOOL);
            [guards, &[if holds { test } else { fold::not(test) }]].concat()
        };
        match &expr.kind {
            ExprKind::Select(test, then, otherwise) => {
                self.part(Part::Expr(test), guards);
                self.part(Part::Expr(then), &under(test, true));
                self.part(Part::Expr(otherwise), &under(test, false));
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if !expr.ty.is_int() => {
                self.part(Part::Expr(left), guards);
                self.part(Part::Expr(right), &under(left, *op == BinaryOp::And));
            }
            &ExprKind::Field(var, field) if self.unit.vars[var].is_indirect() => {
                let (definition, outer) = (self.unit.descriptor(var).definition(field), self.asked);
                self.asked = outer.or(Some(var));
                definition.iter().for_each(|definition| self.part(Part::Expr(definition), guards));
                self.asked = outer;
            }
            _ => visit::operands(expr).into_iter().for_each(|operand| self.part(operand, guards)),
        }
    }

    /// Notes that the storage of a variable is used, under the name of another.
    fn touch(&mut self, var: VarId, named: VarId, guards: Guards) {
        match self.unit.vars[var].indirect().map(|own| &own.base) {
            Some(&Expr { kind: ExprKind::Field(under, Field::Base), .. }) => self.touch(under, named, guards),
            Some(Expr { kind: ExprKind::Load(word), .. }) => self.touch(word.var, named, guards),
            Some(base) => self.part(Part::Expr(base), guards),
            None if self.unit.vars[var].optional => {
                let is_absent = fold::not(self.unit.descriptor(var).is_present());
                let own = |var: &VarId| !self.unit.vars[*var].temporary;
                let name =
                    self.unit.vars[Some(named).filter(own).unwrap_or(var)].name.trim_end_matches("_dope");
                let condition = build::all([is_absent].into_iter().chain(guards.iter().cloned()));
                self.note(condition, format!("`{name}` is used, but is absent"));
            }
            None => {}
        }
    }

    /// The bytes from an argument to the end of its array, or for a dummy that is one string to the end of that.
    fn room(&self, arg: &Arg, dummy: &Var) -> Option<Expr> {
        match arg {
            _ if dummy.optional || dummy.temporary || dummy.storage != Storage::Dummy => None,
            Arg::Text(text) if !dummy.is_array() && dummy.ty == Type::Char => Some(match text {
                Text::Literal(bytes) => Expr::long(bytes.len() as i64),
                Text::Place(place) => self.unit.descriptor(place.var).element_bytes(),
                Text::Substring(_, first, last) => fold::count((**first).clone(), (**last).clone()),
            })
            // The length of a string of kind 4, which is passed under another name, counts no bytes.
            .filter(|_| {
                text.place().map(|place| &self.unit.vars[place.var]).is_none_or(|own| !own.temporary)
            }),
            Arg::Ref(place) | Arg::Text(Text::Place(place)) if dummy.is_array() && !place.has_component() => {
                let (var, descriptor) = (&self.unit.vars[place.var], self.unit.descriptor(place.var));
                if !var.is_array() || var.indirect().is_some_and(|own| own.strides[0].as_int() != Some(1)) {
                    return None;
                }
                let last: Vec<_> =
                    (0..var.dims.len()).map(|dim| descriptor.upper(dim)).collect::<Option<_>>()?;
                let first =
                    if place.is_whole() { Expr::long(0) } else { descriptor.offset(place.subscripts()) };
                let elements = fold::count(first, descriptor.offset(&last));
                Some(build::mul(elements, descriptor.element_bytes()))
            }
            _ => None,
        }
    }

    /// The bytes that a dummy declares, if those depend only on integers among the arguments.
    fn need(&self, callee: &Unit, param: VarId, args: &[Arg]) -> Option<Expr> {
        let dummy = &callee.vars[param];
        let mut bytes =
            dummy.len.clone().map_or(dummy.element_bytes().map(|size| Expr::long(size as i64)), Some)?;
        bytes = bytes.to(Type::LONG);
        for dim in &dummy.dims {
            bytes = build::mul(bytes, fold::count(dim.lower.clone(), dim.upper.clone()?));
        }
        let mut is_known = true;
        visit::exprs_mut(visit::PartMut::Expr(&mut bytes), &mut |expr| {
            let passed = match &expr.kind {
                ExprKind::Load(place) if place.is_whole() => {
                    callee.params.iter().position(|&param| param == place.var).and_then(|at| args.get(at))
                }
                ExprKind::Load(_) | ExprKind::Field(..) | ExprKind::Runtime(..) => None,
                _ => return,
            };
            match passed.and_then(|arg| self.value_of(arg)).filter(|value| value.ty == expr.ty) {
                Some(value) => *expr = value,
                None => is_known = false,
            }
        });
        is_known.then_some(bytes)
    }

    fn value_of(&self, arg: &Arg) -> Option<Expr> {
        match arg {
            Arg::Temp(value) | Arg::Value(value) => Some(value.clone()),
            Arg::Ref(place) => {
                let var = &self.unit.vars[place.var];
                let is_sure = !(var.optional || var.is_indirect() || var.is_array() && place.is_whole());
                let ty = self.program.records.type_of(var.ty, place);
                (is_sure && ty.is_int()).then(|| Expr::load(ty, place.clone()))
            }
            _ => None,
        }
    }
}
