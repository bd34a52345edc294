//! What an emitter may know of an innermost loop: whether its iterations can, and should, run side by side.

use oxyc_analysis::liveness::exposed_by_name;
use oxyc_ir::{Do, Stmt, StmtKind, Type, Unit, visit};

use super::nest::{Access, Joining, Motion, Nest, Variable};
use super::{cost, scalars, terms};
use oxyc_analysis::regions::Regions;

/// The loop, if it counts up by one through assignments alone. Its scalars are left out.
fn straight<'a>(unit: &Unit, regions: &Regions, counted: &'a Do) -> Option<Nest<'a>> {
    let assigns = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Assign(..));
    (counted.step.as_int() == Some(1) && counted.body.iter().all(assigns) && scalars::is_plain(&counted.body))
        .then(|| {
            Nest::new(
                unit,
                regions,
                &[],
                counted,
                |var| !unit.vars[var].is_array() && !unit.vars[var].ty.is_record(),
                Joining::None,
            )
        })?
}

fn is_consecutive(nest: &Nest, access: &Access) -> bool {
    let first = access.subscripts.first().filter(|_| !access.place.has_component());
    let first = first.and_then(|form| form.as_ref()?.linear_in(&Variable::Index(0)));
    nest.motion(access, 0) == Motion::Next && first.is_some_and(|(scale, _)| scale.as_constant() == Some(1))
}

/// Whether it goes through consecutive elements, and no iteration touches one that another assigns.
/// It answers only where that is news to LLVM: for loops that name an assigned array in several ways.
pub fn is_independent(unit: &Unit, regions: &Regions, counted: &Do) -> bool {
    let Some(nest) = straight(unit, regions, counted) else { return false };
    let is_simple = |access: &Access| {
        is_consecutive(&nest, access) && !matches!(unit.vars[access.place.var].ty, Type::Complex(_))
    };
    nest.pairs().is_some_and(|pairs| {
        pairs.iter().any(|(a, b)| a.place != b.place)
            && pairs.iter().all(|(a, b)| is_simple(a) && !nest.carries(0, a, b))
    })
}

/// Whether no value passes between its iterations, and every element that moves is the next in memory.
pub fn is_elementwise(unit: &Unit, regions: &Regions, counted: &Do) -> bool {
    let Some(nest) = straight(unit, regions, counted) else { return false };
    let is_simple = |access: &Access| {
        is_consecutive(&nest, access) || !access.writes && nest.motion(access, 0) == Motion::Still
    };
    let is_carried = |var| !unit.vars[var].is_array() && var != counted.var && nest.written.contains(&var);
    nest.accesses.iter().all(is_simple)
        && !exposed_by_name(&counted.body).into_iter().any(is_carried)
        && nest.pairs().is_some_and(|pairs| pairs.iter().all(|(a, b)| !nest.carries(0, a, b)))
}

/// Whether every element that it assigns lies far from the last, with too little arithmetic to make up for
/// taking vectors apart. Short loops inside it count as unrolled.
pub fn scatters(unit: &Unit, counted: &Do) -> bool {
    const FAR: u64 = 8;
    let (mut any, mut all) = (false, true);
    visit::stmts(&counted.body, &mut |stmt| match &stmt.kind {
        StmtKind::Do(inner) => all &= cost::trips(inner).is_some_and(|trips| trips < cost::SHORT_LOOP),
        StmtKind::Assign(place, _) => {
            let moves = |index| terms::reads(index, &|var| var == counted.var);
            if let Some(dim) = place.subscripts().iter().position(moves) {
                let mut before = unit.vars[place.var].dims[..dim].iter();
                let stride = before.try_fold(1, |stride: u64, dim| stride.checked_mul(dim.extent()?));
                any = true;
                all &= stride.is_some_and(|stride| stride > FAR);
            }
        }
        _ => {}
    });
    any && all && !cost::is_costly(&counted.body)
}
