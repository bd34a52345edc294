//! Fits the parameters of a version to the arrays and the records that it is given.

use std::collections::HashMap;

use oxyc_ir::build::{self, add, div, mul, plus, sub};
use oxyc_ir::{
    Arg, BinaryOp, Descriptor, Dim, Expr, ExprKind, Field, Intrinsic, Place, Records, Sharing, Side,
    StmtKind, Storage, Subscript, Type, Unit, Var, VarId, visit,
};

use super::names;
use crate::outline::Outlined;

/// Passes by value the components that are only read, of some records. Each comes with the caller's name for it.
pub fn pass_components(Outlined { unit, args }: &mut Outlined, records: &HashMap<VarId, VarId>) {
    let (mut assigned, mut passed) = (Vec::new(), HashMap::new());
    visit::stmts(&unit.body, &mut |stmt| {
        let places = match &stmt.kind {
            StmtKind::Assign(place, _) => vec![place],
            StmtKind::Call(call) => call.args.iter().filter_map(Arg::place).collect(),
            _ => Vec::new(),
        };
        assigned.extend(places.into_iter().map(|place| (place.var, place.path().first().cloned())));
    });
    let mut body = std::mem::take(&mut unit.body);
    visit::block_exprs_mut(&mut body, &mut |expr| {
        if let ExprKind::Load(place) = &expr.kind
            && let Some(&record) = records.get(&place.var)
            && place.has_component()
            && !unit.vars[place.var].is_array()
            && place.indices().next().is_none()
            && [place.path().first().cloned(), None]
                .into_iter()
                .all(|step| !assigned.contains(&(place.var, step)))
        {
            let param = *passed.entry(place.clone()).or_insert_with(|| {
                let mut outer = place.clone();
                outer.var = record;
                args.push(Arg::Value(Expr::load(expr.ty, outer)));
                let param =
                    unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("component", expr.ty) });
                unit.params.push(param);
                param
            });
            *expr = unit.load(param);
        }
    });
    unit.body = body;
}

/// Has a version work on copies of the scalars that `is_tested` says the test has set apart, and of the components that it
/// assigns in records that are no arrays. The planner then takes them for its own. What a call is passed stays as it is.
pub fn copy_scalars(
    records: &Records,
    Outlined { unit, args }: &mut Outlined,
    is_tested: &dyn Fn(VarId) -> bool,
) {
    let (mut passed, mut assigned, mut places) = (Vec::new(), Vec::new(), Vec::new());
    visit::stmts(&unit.body, &mut |stmt| {
        passed.extend(names::bare(stmt).into_iter().chain(visit::directed(stmt)));
        match &stmt.kind {
            StmtKind::Call(call) => {
                passed.extend(call.args.iter().filter_map(Arg::place).map(|place| place.var))
            }
            StmtKind::Assign(place, _) => assigned.push(place.clone()),
            _ => {}
        }
    });
    let is_wanted = |place: &Place| {
        let position = unit.params.iter().position(|&param| param == place.var);
        let actual = position.and_then(|position| args[position].place()).map(|actual| actual.var);
        let is_scalar = !unit.vars[place.var].is_array() && place.indices().next().is_none();
        actual.is_some_and(
            |actual| if place.has_component() { assigned.contains(place) } else { is_tested(actual) },
        ) && is_scalar
            && records.type_of(unit.vars[place.var].ty, place).is_value()
            && !passed.contains(&place.var)
    };
    visit::block_places(&unit.body, &mut |place| {
        places.extend((is_wanted(place) && !places.contains(place)).then(|| place.clone()))
    });
    let (span, mut body) = (unit.span, std::mem::take(&mut unit.body));
    for place in places {
        let (ty, name) =
            (records.type_of(unit.vars[place.var].ty, &place), unit.vars[place.var].name.clone());
        let own = unit.new_temporary(&name, ty);
        visit::block_places_mut(&mut body, &mut |each| {
            if *each == place {
                *each = Place::of(own).at(each.span);
            }
        });
        body.insert(0, build::assign(span, Place::of(own), Expr::load(ty, place.clone())));
        body.extend(assigned.contains(&place).then(|| build::assign(span, place, unit.load(own))));
    }
    unit.body = body;
}

/// Declares each box with the leading dimensions of the array around it.
pub fn widen_columns(old: &Unit, Outlined { unit, args }: &mut Outlined, is_box: &dyn Fn(VarId) -> bool) {
    let mut uppers = HashMap::new();
    for (param, arg) in unit.params.clone().into_iter().zip(args.clone()) {
        let Arg::Ref(Place { var, .. }) = arg else { continue };
        let descriptor = old.descriptor(var);
        for dim in (1..old.vars[var].dims.len()).filter(|_| old.vars[var].is_indirect() && is_box(var)) {
            let count = div(descriptor.stride(dim), descriptor.stride(dim - 1));
            let bound =
                unit.vars.push(Var { storage: Storage::Value, ..Var::temporary("leading", Type::LONG) });
            unit.params.push(bound);
            args.push(Arg::Value(add(count, plus(descriptor.lower(dim - 1), -1))));
            let wider = unit.load(bound);
            let upper = unit.vars[param].dims[dim - 1].upper.replace(wider);
            uppers.extend(
                upper.map(|upper| ((param, Field::Bound(dim - 1, Side::Upper)), upper.to(Type::LONG))),
            );
        }
    }
    replace_fields(unit, &|var, field| uppers.get(&(var, field)).cloned());
}

/// How many elements lie from one subscript of a dimension to the next.
fn step(descriptor: Descriptor, dim: usize) -> Expr {
    div(mul(descriptor.stride(dim), descriptor.span()), descriptor.element_bytes())
}

fn distance(descriptor: Descriptor, dim: usize) -> Expr {
    Expr::intrinsic(Type::LONG, Intrinsic::Abs, vec![step(descriptor, dim)])
}

/// What [`spell_out_strides`] needs of an array. `None` for an assumed size.
pub fn has_ordered_strides(descriptor: Descriptor, rank: usize) -> Option<Vec<Expr>> {
    let divides = |part: Expr, whole: Expr| {
        Expr::binary(
            BinaryOp::Eq,
            Expr::intrinsic(Type::LONG, Intrinsic::Mod, vec![whole, part]),
            Expr::long(0),
        )
    };
    let mut tests = vec![divides(descriptor.element_bytes(), descriptor.span())];
    for dim in 0..rank {
        let extent = descriptor.extent(dim)?;
        tests.push(Expr::binary(BinaryOp::Gt, distance(descriptor, dim), Expr::long(0)));
        if dim + 1 < rank {
            let reach = mul(distance(descriptor, dim), plus(extent, -1));
            tests.push(Expr::binary(BinaryOp::Gt, distance(descriptor, dim + 1), reach));
            tests
                .extend((dim > 0).then(|| divides(distance(descriptor, dim), distance(descriptor, dim + 1))));
        }
    }
    Some(tests)
}

/// Passes a strided array as a plain one that starts at its lowest address, and puts the strides into its subscripts.
pub fn spell_out_strides(old: &Unit, Outlined { unit, args }: &mut Outlined, var: VarId, param: VarId) {
    let (descriptor, bounds) = (old.descriptor(var), unit.vars[param].dims.clone());
    let position = unit.params.iter().position(|&each| each == param).expect("it is a parameter");
    let mut pass = |name: &str, value: Expr| {
        let own = unit.vars.push(Var { storage: Storage::Value, ..Var::temporary(name, Type::LONG) });
        unit.params.push(own);
        args.push(Arg::Value(value));
        unit.load(own)
    };
    let (mut lowest, mut maps, mut dims) = (Vec::new(), Vec::new(), Vec::new());
    for dim in 0..bounds.len() {
        let falls = Expr::binary(BinaryOp::Lt, step(descriptor, dim), Expr::long(0));
        let (lower, upper) = (descriptor.lower(dim), descriptor.upper(dim).unwrap_or(Expr::long(0)));
        let first = Expr::select(falls.clone(), upper.clone(), lower.clone());
        let (scale, unit_step) = match dim {
            0 => (step(descriptor, 0), Expr::long(1)),
            _ => (Expr::select(falls, Expr::long(-1), Expr::long(1)), distance(descriptor, dim)),
        };
        let last = match dim + 1 < bounds.len() {
            true => plus(div(distance(descriptor, dim + 1), unit_step), -1),
            false => {
                build::max(mul(sub(upper, lower), div(distance(descriptor, dim), unit_step)), Expr::long(-1))
            }
        };
        maps.push([pass("step", scale.clone()), pass("origin", sub(Expr::long(0), mul(scale, &first)))]);
        dims.push(Dim::new(Expr::long(0), pass("bound", last)));
        lowest.push(first);
    }
    (args[position], unit.vars[param].dims) = (Arg::Ref(Place::element(var, lowest)), dims);
    let map = |index: &mut Expr, [scale, origin]: &[Expr; 2]| {
        *index = add(mul(scale, index.clone().to(Type::LONG)), origin)
    };
    visit::block_places_mut(&mut unit.body, &mut |place| {
        if place.var == param {
            place.subscripts_mut().iter_mut().zip(&maps).for_each(|(index, each)| map(index, each));
        }
    });
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        if let StmtKind::Do(counted) = &mut stmt.kind
            && let Some(Sharing::On(section)) = counted.directive.as_mut().map(|own| &mut own.sharing)
            && section.var == param
        {
            for (subscript, each) in section.subscripts.iter_mut().zip(&maps) {
                match subscript {
                    Subscript::At(index) => map(index, each),
                    _ => *subscript = Subscript::All,
                }
            }
        }
    });
    replace_fields(unit, &|var, field| match field {
        Field::Bound(dim, Side::Lower) if var == param => Some(bounds[dim].lower.clone().to(Type::LONG)),
        Field::Bound(dim, Side::Upper) if var == param => Some(bounds[dim].upper.clone()?.to(Type::LONG)),
        _ => None,
    });
}

fn replace_fields(unit: &mut Unit, value: &dyn Fn(VarId, Field) -> Option<Expr>) {
    let mut replace = |expr: &mut Expr| {
        if let ExprKind::Field(var, field) = expr.kind
            && let Some(value) = value(var, field)
        {
            *expr = value;
        }
    };
    visit::block_exprs_mut(&mut unit.body, &mut replace);
    for bound in unit.vars.values_mut().flat_map(Var::shape_exprs_mut) {
        visit::exprs_mut(visit::PartMut::Expr(bound), &mut replace);
    }
}
