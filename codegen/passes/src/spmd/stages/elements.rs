//! Code that goes through all the elements of a variable, to keep a copy of it or to log it.

use oxyc_ir::build::{self, Code};
use oxyc_ir::{Arg, Dim, Expr, Place, StmtKind, Storage, Text, Type, Unit, Var, VarId, library};

/// How many elements a variable has.
pub fn count(unit: &Unit, var: VarId) -> Expr {
    let extents = (0..unit.vars[var].dims.len()).filter_map(|dim| unit.descriptor(var).extent(dim));
    extents.fold(Expr::long(1), build::mul)
}

/// Adds what `each` makes of an element and its offset, in loops over the variable's bounds.
pub fn for_each(
    unit: &mut Unit,
    var: VarId,
    code: &mut Code,
    each: impl FnOnce(&Unit, Place, Expr, &mut Code),
) {
    let counters: Vec<VarId> =
        (0..unit.vars[var].dims.len()).map(|_| unit.new_temporary("k", Type::LONG)).collect();
    let subscripts: Vec<Expr> = counters.iter().map(|&counter| unit.load(counter)).collect();
    let (descriptor, mut body) = (unit.descriptor(var), Code::new(code.span));
    let offset = if subscripts.is_empty() { Expr::long(0) } else { descriptor.offset(&subscripts) };
    each(unit, Place::element(var, subscripts), offset, &mut body);
    for (dim, counter) in counters.into_iter().enumerate() {
        let upper = descriptor.upper(dim).expect("a variable that is copied has an end");
        let inner = std::mem::take(&mut body.block);
        body.counted(unit, counter, [descriptor.lower(dim), upper, Expr::long(1)], inner);
    }
    code.block.extend(body.block);
}

fn assign(unit: &Unit, to: Place, from: Place, code: &mut Code) {
    match unit.vars[to.var].ty {
        Type::Char => code.call(&library::TEXT_ASSIGN, [to, from].map(|place| Arg::Text(Text::Place(place)))),
        ty => code.push(StmtKind::Assign(to, Expr::load(ty, from))),
    }
}

/// A variable's values at the start of each iteration of a chunk, one after another.
pub struct Expansion {
    var: VarId,
    pub all: VarId,
    capacity: i64,
}

impl Expansion {
    /// Only the pages that are used take memory.
    pub fn new(unit: &mut Unit, var: VarId, bytes: u64) -> Expansion {
        let declared = &unit.vars[var];
        let capacity = (bytes / declared.element_bytes().unwrap_or(1).max(1)).max(1) as i64;
        let all = Var {
            len: declared.len.clone(),
            dims: vec![Dim { lower: Expr::long(0), upper: Some(Expr::long(capacity - 1)) }],
            storage: Storage::Static(Vec::new()),
            ..Var::temporary(&format!("{}_each", declared.name), declared.ty)
        };
        Expansion { var, all: unit.vars.push(all), capacity }
    }

    /// How many values it has room for.
    pub fn slots(&self, unit: &Unit) -> Expr {
        build::div(Expr::long(self.capacity), build::max(count(unit, self.var), Expr::long(1)))
    }

    fn element(&self, unit: &Unit, slot: &Expr, offset: Expr) -> Place {
        Place::element(self.all, vec![build::add(build::mul(slot, count(unit, self.var)), offset)])
    }

    pub fn keep(&self, unit: &mut Unit, slot: &Expr, code: &mut Code) {
        for_each(unit, self.var, code, |unit, own, offset, code| {
            assign(unit, self.element(unit, slot, offset), own, code)
        });
    }

    pub fn recall(&self, unit: &mut Unit, slot: &Expr, code: &mut Code) {
        for_each(unit, self.var, code, |unit, own, offset, code| {
            assign(unit, own, self.element(unit, slot, offset), code)
        });
    }
}
