//! What a call hands to its callee: distributions, overlaps and procedures.

use std::collections::BTreeSet;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Call, Callee, Expr, Place, Storage, UnitId, Var};

use super::draft::Planner;
use crate::affine::Poly;
use crate::alias_classes::Root;
use crate::aliases::Aliases;
use crate::call_graph::calls_in;
use crate::context::CallingContext;
use crate::context::ReachingDistribution;
use crate::effects::Effects;

impl Planner<'_, '_> {
    /// What a call runs, where that is known.
    pub(super) fn target(&self, callee: &Callee) -> Option<Callee> {
        match callee {
            Callee::Dummy(var) => self.instance.context.procedures.get(var).cloned(),
            known => Some(known.clone()),
        }
    }

    fn actual(&self, arg: &Arg) -> Option<(&Var, ReachingDistribution)> {
        let var = arg.place()?.var;
        Some((&self.instance.unit().vars[var], self.distributions.reaching(self.instance, var)?))
    }

    /// Warns of the distributed arrays that foreign code is given.
    pub(super) fn gathered_for_foreign(&self, call: &Call, at: Span) -> Vec<Diagnostic> {
        let actuals = call.args.iter().filter_map(|arg| self.actual(arg));
        actuals
            .map(|(actual, reaching)| gathered(actual, &reaching, at, "oxyc did not compile the routine"))
            .collect()
    }

    pub(super) fn context_of(
        &self,
        call: &Call,
        callee: UnitId,
        at: Span,
        warnings: &mut Vec<Diagnostic>,
    ) -> CallingContext {
        let (instance, unit) = (self.instance, &self.instance.effects.program.units[callee]);
        let mut context = CallingContext {
            overlaps: instance.context.overlaps.across(instance.effects, instance.id, call, callee),
            ..CallingContext::default()
        };
        for (arg, &param) in call.args.iter().zip(&unit.params) {
            let dummy = &unit.vars[param];
            if let (Arg::Procedure(procedure, _), Storage::Procedure) = (arg, &dummy.storage) {
                context.procedures.extend(self.target(procedure).map(|target| (param, target)));
            }
            if !dummy.is_array() {
                continue;
            }
            if arg.place().is_none_or(|place| {
                !instance.unit().vars[place.var].is_array() || instance.context.stubs.contains(&place.var)
            }) {
                context.stubs.insert(param);
            }
            let Some((actual, reaching)) = self.actual(arg) else { continue };
            if actual.ty != dummy.ty {
                warnings.push(gathered(
                    actual,
                    &reaching,
                    at,
                    &format!("the dummy `{}` has another type", dummy.name),
                ));
            } else if self.has_other_shape(actual, dummy, call, callee) {
                warnings.push(gathered(
                    actual,
                    &reaching,
                    at,
                    &format!("the dummy `{}` has another leading dimension", dummy.name),
                ));
            } else {
                context.distributions.insert(param, reaching.seen_as(dummy.dims.len()));
            }
        }
        context
    }

    /// Whether the leading extents of two arrays are known to differ.
    fn has_other_shape(&self, actual: &Var, dummy: &Var, call: &Call, callee: UnitId) -> bool {
        let params = &self.instance.effects.program.units[callee].params;
        let mut given = |leaf: &Expr| match call
            .args
            .get(params.iter().position(|&param| Some(param) == leaf.as_var())?)?
        {
            Arg::Temp(value) => Poly::<()>::of(value, &mut |_| None),
            _ => None,
        };
        let leading = actual.dims.len().min(dummy.dims.len()) - 1;
        actual.dims.iter().zip(&dummy.dims).take(leading).any(|(ours, theirs)| {
            let mut value = |bound: &Expr| Poly::of(bound, &mut given)?.as_constant();
            let extent =
                theirs.upper.as_ref().and_then(|upper| Some(value(upper)? - value(&theirs.lower)? + 1));
            ours.extent().zip(extent).is_some_and(|(ours, theirs)| ours as i64 != theirs)
        })
    }
}

/// The vectors of which a call makes matrices, or several vectors.
pub(super) fn work_arrays(effects: &Effects, aliases: &Aliases) -> BTreeSet<Root> {
    let (units, mut found) = (&effects.program.units, BTreeSet::new());
    for (id, call) in
        units.iter().flat_map(|(id, unit)| calls_in(unit).into_iter().map(move |call| (id, call)))
    {
        let Callee::Unit(callee) = call.callee else { continue };
        let ranks = units[callee].params.iter().map(|&param| units[callee].vars[param].dims.len());
        let arrays = call.args.iter().zip(ranks).filter_map(|(arg, rank)| Some((arg.place()?, rank)));
        let vectors: Vec<_> =
            arrays.filter(|&(place, rank)| rank > 0 && units[id].vars[place.var].dims.len() == 1).collect();
        for &(place, rank) in vectors.iter().filter(|(place, _)| !place.is_whole()) {
            let is_far = |other: &Place| match (other.subscripts(), place.subscripts()) {
                ([a], [b]) => !is_near(a, b),
                _ => false,
            };
            if rank > 1 || vectors.iter().any(|(other, _)| other.var == place.var && is_far(other)) {
                found.extend(aliases.roots(effects, id, effects.classes.loc(id, place.var)));
            }
        }
    }
    found
}

/// Whether two subscripts are plainly a few elements apart at most, as where a vector is shifted.
fn is_near(a: &Expr, b: &Expr) -> bool {
    const FEW: u64 = 16;
    let form = |index| Poly::of(index, &mut |leaf: &Expr| leaf.as_var().map(Poly::symbol));
    a == b
        || form(a)
            .zip(form(b))
            .and_then(|(a, b)| (a - b).as_constant())
            .is_some_and(|gap| gap.unsigned_abs() <= FEW)
}

fn gathered(actual: &Var, reaching: &ReachingDistribution, at: Span, why: &str) -> Diagnostic {
    let warning = Diagnostic::warning(
        reaching.origin,
        format!("`{}` is gathered on every PE for a call: {why}", actual.name),
    );
    warning.with_label(at, "the call").with_help("compile the routine with oxyc and declare the dummy as the array is declared, or make the array LOCAL")
}
