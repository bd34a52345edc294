//! The vectors that a routine of the BLAS's first level touches. Old code sweeps a `COMMON` block with them.

use oxyc_ir::{Arg, Call, Callee, Expr};

use super::walker::{Frame, Part, Walker};
use super::{Value, Varying, between};

/// How their names end. Each takes a count first, and a stride behind each vector.
const ROUTINES: [&str; 11] =
    ["axpy", "copy", "swap", "scal", "dot", "dotu", "dotc", "nrm2", "asum", "amax", "rot"];

impl Walker<'_, '_> {
    /// The elements of each vector, if the call is of such a routine.
    pub(super) fn blas_vectors(&mut self, frame: &Frame, call: &Call) -> Vec<Part> {
        let is_blas = |name: &String| {
            ROUTINES.iter().any(|end| name.strip_suffix(end).is_some_and(|kind| kind.len() <= 2))
        };
        let unit = &self.instance.effects.program.units[frame.unit];
        let integer = |arg: &Arg| match arg {
            Arg::Temp(value) => Some(value.clone()).filter(|value| value.ty.is_int()),
            Arg::Ref(place)
                if unit.vars[place.var].ty.is_int()
                    && place.subscripts().len() == unit.vars[place.var].dims.len() =>
            {
                Some(Expr::load(unit.vars[place.var].ty, place.clone()))
            }
            _ => None,
        };
        let count = call.args.first().and_then(integer);
        let Some(count) = count.filter(|_| matches!(&call.callee, Callee::External(name) if is_blas(name)))
        else {
            return Vec::new();
        };
        let vector = |pair: &[Arg]| {
            let (place, stride) = (pair[0].place()?, self.value(frame, &integer(&pair[1])?));
            let stride =
                stride.as_constant().map_or(stride, |stride| Value::constant(stride.saturating_abs()));
            let (subscripts, last) =
                (self.subscripts(frame, place), (self.value(frame, &count) - 1) * stride);
            let mut part = self.resolve(frame, place.var, subscripts).filter(|part| part.alike)?;
            let cases = between(0.into(), last.clone());
            let along = self.varying(Varying {
                lower: vec![0.into()],
                upper: vec![last],
                cases,
                ..Varying::default()
            });
            let first = part.subscripts.first_mut()?;
            *first = along + &*first;
            Some(Part { spills: true, ..part })
        };
        call.args[1..].windows(2).filter_map(vector).collect()
    }
}
