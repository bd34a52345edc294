//! A search that a NaN would restart needs a log, which costs more than the search. Where its nest can simply
//! run again, it first runs on trial, with no log, and only notes whether there was a NaN.

use oxyc_analysis::operands::loads;
use oxyc_analysis::plan::nest::{Merge, Nest};
use oxyc_ir::build::{self, Code, relabel};
use oxyc_ir::{Block, Expr, Type, VarId};

use super::log::is_nan;
use super::running::Trial;
use super::runtime as rt;
use super::version::Lowerer;

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn nest(&mut self, nest: &Nest<'p>) -> Block {
        let Some((extreme, changed)) = self.repeatable_search(nest) else {
            return self.parts_of_nest(nest, &rt::NEST_START, None).joined();
        };
        let mut code = Code::new(nest.loops[0].stmt.span);
        let hold = |var: VarId| {
            let value = self.unit.load(var);
            (var, code.hold(&mut self.unit, "before", value))
        };
        let before: Vec<_> = changed.into_iter().map(hold).collect();
        let trial = Trial { extreme, has_met_nan: self.unit.new_temporary("has_met_nan", Type::BOOL) };
        code.assign(trial.has_met_nan, Expr::bool(false));
        code.block.extend(self.parts_of_nest(nest, &rt::NEST_START, Some(trial)).joined());
        let mut again = self.parts_of_nest(nest, &rt::NEST_START, None).joined();
        relabel(&mut self.unit, &mut again);
        code.when(Some(is_nan(&self.unit, extreme)), |code| {
            before.into_iter().for_each(|(var, value)| code.assign(var, value));
            code.block.extend(again);
        });
        code.block
    }

    /// If a nest leaves nothing behind but such a search: its extreme, and the scalars to set back for a second run.
    fn repeatable_search(&self, nest: &Nest) -> Option<(VarId, Vec<VarId>)> {
        let (instance, root) = (self.instance, &nest.loops[0]);
        let [(extreme, merge @ Merge::Extreme { restarts: true, .. })] = &root.merges[..] else {
            return None;
        };
        let inductions = root.inductions.iter().map(|induction| induction.0);
        let changed: Vec<VarId> =
            merge.companions().iter().copied().chain([*extreme]).chain(inductions).collect();
        let written = instance.written_by(std::slice::from_ref(root.stmt));
        let range = build::range(root.counted()?);
        let is_repeatable =
            nest.loops[1..].iter().all(|inner| inner.merges.is_empty() && inner.inductions.is_empty())
                && nest.accesses.iter().all(|access| !access.writes)
                && !nest.has_error_exit
                && range.iter().flat_map(loads).all(|place| !written.contains(&instance.loc(place.var)))
                && changed.iter().all(|&var| !self.is_tracked(var));
        is_repeatable.then_some((*extreme, changed))
    }
}
