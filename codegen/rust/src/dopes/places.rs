//! Finds the variables and the components that addresses lead to.

use std::collections::HashMap;

use oxyc_ir::build::add;
use oxyc_ir::visit::{self, PartMut};
use oxyc_ir::{
    Arg, BinaryOp, Expr, ExprKind, Field, Meaning, Place, PrimaryMap, Projection, Records, Role, StmtKind,
    Text, Type, Unit, Var, VarId,
};

use super::kinds::Types;
use super::methods::{ADDRESS_OF, BASE, ELEMENT, NTH_ELEMENT};

/// Calls `each` for all that a unit's statements and declarations hold.
pub fn each_part(unit: &mut Unit, each: &mut dyn FnMut(PartMut)) {
    visit::stmts_mut(&mut unit.body, &mut |stmt| visit::parts_mut(stmt).into_iter().for_each(&mut *each));
    unit.vars.values_mut().flat_map(Var::shape_exprs_mut).map(PartMut::Expr).for_each(each);
}

/// Leaves one variable for the memory of each name and type. That of records needs no name, as it is seldom left.
pub fn merge_memory(unit: &mut Unit) {
    let (mut first, mut names) = (HashMap::new(), HashMap::new());
    for (id, var) in unit.vars.iter().filter(|(_, var)| var.is_indirect()) {
        names.insert(id, *first.entry((var.ty, (!var.ty.is_record()).then_some(&var.name))).or_insert(id));
    }
    each_part(unit, &mut |part| {
        visit::places_mut(part, &mut |place| place.var = names.get(&place.var).copied().unwrap_or(place.var))
    });
}

struct Finder<'a> {
    records: &'a Records,
    types: &'a Types,
    vars: PrimaryMap<VarId, Var>,
}

pub fn find(unit: &mut Unit, records: &Records, types: &Types) {
    let mut finder = Finder { records, types, vars: unit.vars.clone() };
    each_part(unit, &mut |part| {
        visit::places_mut(part, &mut |place| {
            finder.record(place).into_iter().for_each(|found| *place = found)
        })
    });
    let mut arguments = |args: &mut [Arg]| {
        for arg in args {
            finder.string(arg).into_iter().for_each(|found| *arg = Arg::Text(found));
            // A dope has the address of its first word.
            if let Arg::Ref(word) = arg
                && finder.vars[word.var].dope.is_some()
                && word.subscripts() == [Expr::long(0)]
            {
                word.set_subscripts(Vec::new());
            }
        }
    };
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        if let StmtKind::Call(call) = &mut stmt.kind {
            arguments(&mut call.args);
        }
    });
    visit::block_exprs_mut(&mut unit.body, &mut |expr| {
        if let ExprKind::Runtime(_, args) = &mut expr.kind {
            arguments(args);
        }
    });
    let added = finder.vars.values().skip(unit.vars.len()).cloned();
    unit.vars.extend(added);
}

/// A sum as its constant, and the rest.
pub fn without_constant(sum: &Expr) -> (&Expr, i64) {
    match &sum.kind {
        ExprKind::Binary(BinaryOp::Add, rest, last) if let Some(constant) = last.as_int() => (rest, constant),
        _ => (sum, 0),
    }
}

impl Finder<'_> {
    /// The variable or the element that an address lies in, and how far in that is.
    fn holder(&mut self, address: &Expr) -> Option<(Place, u64)> {
        let (start, offset) = without_constant(address);
        let offset = u64::try_from(offset).ok()?;
        match &start.kind {
            ExprKind::Runtime(method, args) if [&BASE, &ADDRESS_OF].contains(method) => {
                let dope = args[0].place()?;
                let described = self.types.dope(self.records.type_of(self.vars[dope.var].ty, dope))?;
                let first = if described.rank == 0 || described.role == Role::Assumed {
                    &ELEMENT
                } else {
                    &NTH_ELEMENT
                };
                let (method, subscripts) = match args.get(1) {
                    Some(subscripts) => (&ELEMENT, subscripts.clone()),
                    None => (first, Arg::Words(vec![Expr::long(1); described.rank])),
                };
                let element = Expr {
                    ty: Type::LONG,
                    kind: ExprKind::Runtime(method, vec![args[0].clone(), subscripts]),
                };
                Some((Place::element(self.memory(described.ty)?, vec![element]), offset))
            }
            &ExprKind::Field(var, Field::Base) => self.element(var, Expr::long(0), offset),
            ExprKind::Binary(BinaryOp::Add, base, distance) => {
                let (&ExprKind::Field(var, Field::Base), ExprKind::Binary(BinaryOp::Mul, steps, bytes)) =
                    (&base.kind, &distance.kind)
                else {
                    return None;
                };
                (self.vars[var].is_array() && bytes.as_int() == Some(self.vars[var].ty.bytes() as i64))
                    .then_some(())?;
                self.element(var, (**steps).clone(), offset)
            }
            _ => None,
        }
    }

    /// The same, of the address that is so many elements and bytes into a record, a list of them or a dope.
    fn element(&self, id: VarId, steps: Expr, offset: u64) -> Option<(Place, u64)> {
        let (var, bytes) = (&self.vars[id], self.vars[id].ty.bytes());
        (!var.is_indirect() && (var.ty.is_record() || var.dope.is_some())).then_some(())?;
        match &var.dims[..] {
            [] => Some((Place::of(id), offset)),
            [dim] => {
                let first = Expr::long(dim.lower.as_int()? + (offset / bytes) as i64);
                Some((Place::element(id, vec![add(steps, first)]), offset % bytes))
            }
            _ => None,
        }
    }

    fn memory(&mut self, ty: Type) -> Option<VarId> {
        let known = self.vars.iter().find(|(_, var)| var.is_indirect() && var.ty == ty).map(|(id, _)| id);
        ty.is_record().then(|| known.unwrap_or_else(|| self.vars.push(Var::memory("memory", ty))))
    }

    /// The outermost scalar at an address that has a type, or for `Char` the component there that is one string.
    fn at(&mut self, address: &Expr, wanted: Type) -> Option<Place> {
        let (mut place, mut offset) = self.holder(address)?;
        let mut ty = self.vars[place.var].ty;
        while (ty, offset) != (wanted, 0) {
            let mut components =
                self.records.of(ty).filter(|_| self.types.dope(ty).is_none())?.components.iter();
            let (id, own) =
                components.find(|(_, own)| (own.offset..own.offset + own.bytes()).contains(&offset))?;
            place.project(Projection::Component(id));
            (ty, offset) = match own.dims.len() {
                0 => (own.ty, offset - own.offset),
                1 if own.meaning == Meaning::String => (Type::Char, offset - own.offset),
                _ => return None,
            };
        }
        Some(place)
    }

    /// What a place in memory is, if that is a record, lies in one, or is a word of a dope.
    fn record(&mut self, place: &Place) -> Option<Place> {
        let (ty, [address]) = (self.vars[place.var].ty, place.subscripts()) else { return None };
        (self.vars[place.var].is_indirect() && (ty.is_record() || ty == Type::LONG)).then_some(())?;
        let mut found = self.at(address, ty)?;
        (ty.is_record() || self.vars[found.var].dope.is_some()).then_some(())?;
        place.path()[1..].iter().for_each(|step| found.project(step.clone()));
        Some(found.at(place.span))
    }

    fn string(&mut self, arg: &Arg) -> Option<Text> {
        let Arg::Text(Text::Substring(place, first, last)) = arg else { return None };
        let ([address], true) = (place.subscripts(), self.vars[place.var].is_indirect()) else { return None };
        let found = self.at(address, Type::Char)?;
        let component = self.records.selected(self.vars[found.var].ty, &found).pop()?.0;
        // The bytes of a whole record read better as such.
        let length =
            Some(component.bytes() as i64).filter(|_| component.name == self.vars[place.var].name)?;
        match [first, last].map(|end| end.as_int()) {
            [Some(1), Some(last)] if last == length => Some(Text::Place(found)),
            _ => Some(Text::Substring(found, first.clone(), last.clone())),
        }
    }
}
