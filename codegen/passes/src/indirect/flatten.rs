//! Turns each indirect variable into [memory](Var::memory), whose subscript is an address. Afterwards a statement
//! names all that it reads, and no pass need know of strides, or of bounds that change.

use oxyc_ir::build::{add, mul};
use oxyc_ir::source::Sources;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, Call, Callee, Descriptor, Expr, ExprKind, Place, PrimaryMap, Program, StmtKind, Text, Type, UnitId,
    Var, VarId, Within, library,
};

use crate::checks;

pub fn flatten(program: &mut Program, sources: &Sources) {
    for unit in program.units.values_mut().filter(|unit| unit.vars.values().any(Var::is_indirect)) {
        if unit.flags.check {
            checks::bounds_of(unit, &program.records, sources, Var::is_indirect);
        }
        let vars = unit.vars.clone();
        let flattener = Flattener {
            vars: &vars,
            checks: (unit.flags.check || unit.flags.checks_pointers).then_some(sources),
        };
        visit::stmts_mut(&mut unit.body, &mut |stmt| match &mut stmt.kind {
            StmtKind::Call(Call { callee, args, .. }) => {
                args.iter_mut().for_each(|arg| flattener.arg(arg, matches!(callee, Callee::Runtime(_))))
            }
            _ => visit::parts_mut(stmt).into_iter().for_each(|part| flattener.part(part)),
        });
        for var in unit.vars.values_mut() {
            match var.is_indirect() {
                true => *var = Var { span: var.span, ..Var::memory(&var.name, var.ty) },
                false => var.shape_exprs_mut().for_each(|expr| flattener.expr(expr)),
            }
        }
    }
}

/// Each variable of the source that has a dope to itself, by that dope.
pub fn targets(program: &Program) -> impl Iterator<Item = ((UnitId, VarId), Var)> {
    let vars = program.units.iter().flat_map(|(id, unit)| unit.vars.values().map(move |var| (id, unit, var)));
    vars.filter_map(|(id, unit, var)| {
        let ExprKind::Load(word) = &var.indirect().filter(|_| !var.temporary)?.base.kind else { return None };
        let dope = &unit.vars[word.var];
        let is_own = dope.temporary && dope.is_array() && !dope.is_indirect() && !word.has_component();
        is_own.then(|| ((id, word.var), var.clone()))
    })
}

struct Flattener<'a> {
    /// As they were.
    vars: &'a PrimaryMap<VarId, Var>,
    /// For the messages of `--check`.
    checks: Option<&'a Sources>,
}

impl Flattener<'_> {
    fn descriptor(&self, var: VarId) -> Option<Descriptor<'_>> {
        self.vars[var].is_indirect().then(|| Descriptor::new(var, &self.vars[var]))
    }

    fn part(&self, part: PartMut) {
        match part {
            PartMut::Expr(expr) => self.expr(expr),
            PartMut::Place(place) => self.place(place, true),
        }
    }

    fn expr(&self, expr: &mut Expr) {
        match &mut expr.kind {
            &mut ExprKind::Field(var, field) if let Some(descriptor) = self.descriptor(var) => {
                *expr = descriptor.definition(field).expect("an indirect variable declares all its fields");
                self.expr(expr);
            }
            ExprKind::Runtime(_, args) => args.iter_mut().for_each(|arg| self.arg(arg, true)),
            _ => visit::operands_mut(expr).into_iter().for_each(|operand| self.part(operand)),
        }
    }

    /// A whole variable that is passed on may have no storage, which makes the dummy absent.
    fn place(&self, place: &mut Place, is_used: bool) {
        if let Some(descriptor) = self.descriptor(place.var) {
            let mut base = descriptor.base();
            let title = self.checks.filter(|_| is_used || !place.is_whole());
            let var = &self.vars[place.var];
            if let Some(title) = title.and_then(|sources| checks::title(sources, var, place, &var.name)) {
                let kind = ExprKind::Runtime(&library::CHECK_ADDRESS, vec![Arg::Value(base), title]);
                base = Expr { ty: Type::LONG, kind };
            }
            place.set_subscripts(vec![add(
                base,
                mul(descriptor.offset(place.subscripts()), descriptor.span()),
            )]);
            place.within = Within::Storage;
        }
        place.indices_mut().for_each(|index| self.expr(index));
    }

    fn arg(&self, arg: &mut Arg, is_used: bool) {
        if let Arg::Text(Text::Place(place)) = arg
            && let Some(descriptor) = self.descriptor(place.var)
        {
            let [first, last] = [Expr::long(1), descriptor.element_bytes()].map(Box::new);
            *arg = Arg::Text(Text::Substring(place.clone(), first, last));
        }
        match arg {
            Arg::Ref(place) | Arg::Text(Text::Place(place)) => self.place(place, is_used),
            Arg::Text(Text::Substring(place, first, last)) => {
                self.place(place, is_used);
                self.expr(first);
                self.expr(last);
            }
            Arg::Temp(value) | Arg::Value(value) | Arg::Procedure(_, Some(value)) => self.expr(value),
            Arg::Words(words) => words.iter_mut().for_each(|word| self.expr(word)),
            Arg::Text(Text::Literal(_)) | Arg::Bytes(_) | Arg::Procedure(_, None) => {}
        }
    }
}
