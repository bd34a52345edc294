//! Makes the [calling convention](crate::convention) explicit.
//!
//! Afterwards a procedure takes and is given nothing but addresses and values, one for each parameter. None has a
//! character result. The runtime's functions keep their own parameters, which their signatures describe.

use oxyc_ir::build::Code;
use oxyc_ir::visit;
use oxyc_ir::{
    Arg, Call, Callee, Dim, Effect, Expr, ExprKind, Intent, Param, Place, PrimaryMap, Program, RuntimeFn,
    StmtKind, Storage, Text, Type, Unit, UnitId, Var,
};

use crate::convention::{self, Word};
use crate::integers::widened;

pub fn make_calls_explicit(program: &mut Program) {
    let result = |unit: &Unit| convention::returned(unit, unit.result).map(|result| unit.vars[result].ty);
    let results: PrimaryMap<UnitId, Option<Type>> = program.units.values().map(result).collect();
    for unit in program.units.values_mut() {
        take_parameters(unit);
        let mut body = std::mem::take(&mut unit.body);
        visit::rewrite(&mut body, &mut |mut stmt, block| {
            let mut before = Code::new(stmt.span);
            match &mut stmt.kind {
                StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) => {
                    pass_copies(unit, function, args)
                }
                StmtKind::Call(call) => {
                    pass_arguments(unit, call, &mut before);
                    // A function may be called as a subroutine, and LLVM inlines only calls of the callee's own type.
                    if let (&Callee::Unit(callee), None) = (&call.callee, call.result) {
                        call.result = results[callee].map(|ty| unit.new_temporary("ignored", ty));
                    }
                }
                _ => {}
            }
            block.append(&mut before.block);
            block.push(stmt);
        });
        visit::block_exprs_mut(&mut body, &mut |expr| {
            if let ExprKind::Runtime(function, args) = &mut expr.kind {
                pass_copies(unit, function, args);
            }
        });
        unit.body = body;
    }
}

fn take_parameters(unit: &mut Unit) {
    let words = convention::parameters(unit);
    unit.result = convention::returned(unit, unit.result);
    let parameter = |word| match word {
        Word::Own(formal) => formal,
        Word::Length(formal) => {
            let name = format!("{}_length", unit.vars[formal].name);
            let length = unit.vars.push(Var { storage: Storage::Value, ..Var::temporary(&name, Type::LONG) });
            unit.vars[formal].len.get_or_insert(Expr::load(Type::LONG, Place::of(length)));
            length
        }
    };
    unit.params = words.into_iter().map(parameter).collect();
}

fn pass_arguments(unit: &mut Unit, call: &mut Call, before: &mut Code) {
    let (words, actuals) = (convention::arguments(unit, call), convention::actuals(unit, call).into_owned());
    let argument = |word| match word {
        Word::Own(position) => address(unit, Arg::clone(&actuals[position]), before),
        Word::Length(position) => {
            Arg::Value(widened(&convention::length(unit, &actuals[position]).expect("it has a length")))
        }
    };
    call.args = words.into_iter().map(argument).collect();
    call.result = convention::returned(unit, call.result);
}

/// An argument without its length, and with a variable for any value that goes by its address.
fn address(unit: &mut Unit, arg: Arg, before: &mut Code) -> Arg {
    match arg {
        Arg::Temp(value) => {
            let copy = unit.new_temporary("argument", value.ty);
            before.assign(copy, value);
            Arg::Ref(Place::of(copy))
        }
        Arg::Text(Text::Literal(bytes)) => Arg::Bytes(bytes),
        Arg::Text(Text::Place(place)) => Arg::Ref(place),
        Arg::Text(Text::Substring(place, first, _)) => {
            let one = Expr::long(1);
            let (len, dims) = (Some(one.clone()), vec![Dim { lower: one, upper: None }]);
            let view = unit.vars.push(Var {
                len,
                dims,
                storage: Storage::View,
                ..Var::temporary("characters", Type::Char)
            });
            before.push(StmtKind::Bind(view, place));
            Arg::Ref(Place::element(view, vec![*first]))
        }
        Arg::Procedure(callee, _) => Arg::Procedure(callee, None),
        Arg::Ref(_) | Arg::Value(_) | Arg::Bytes(_) | Arg::Words(_) => arg,
    }
}

/// A local scalar that the runtime only reads is passed as a copy, so that the variable can live in a register.
fn pass_copies(unit: &Unit, function: &RuntimeFn, args: &mut [Arg]) {
    if matches!(function.effect, Effect::Communicate | Effect::Watch) {
        return;
    }
    for (arg, param) in args.iter_mut().zip(function.params) {
        let (Arg::Ref(place), Param::Address(Intent::In)) = (&*arg, param) else { continue };
        let var = &unit.vars[place.var];
        if matches!(var.storage, Storage::Local | Storage::Value) && !var.is_array() && var.ty.is_value() {
            *arg = Arg::Temp(unit.load(place.var));
        }
    }
}
