//! Reaching distributions: which arrays are distributed, and what their dummies inherit.

use std::collections::BTreeMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{Class, Cut, Distribution, Partition, Storage, UnitId, Var, VarId};

use crate::cells::{CellId, Loc};
use crate::effects::Effects;

/// How a variable lies over the PEs. It guides the choice of code, and no answer rests on it.
#[derive(Clone, Debug, Eq)]
pub struct Spread {
    /// One for each dimension.
    pub cuts: Vec<Option<Cut>>,
    /// The data directive, which equality ignores.
    pub origin: Span,
}

impl PartialEq for Spread {
    fn eq(&self, other: &Self) -> bool {
        self.cuts == other.cuts
    }
}

impl std::hash::Hash for Spread {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.cuts.hash(state);
    }
}

impl Spread {
    fn of(distribution: &Distribution) -> Option<Spread> {
        let spread = Spread { cuts: distribution.cuts.clone(), origin: distribution.span };
        (distribution.class != Class::Local && spread.cuts.iter().any(Option::is_some)).then_some(spread)
    }

    /// What a dummy of some rank sees of it.
    pub fn seen_as(&self, rank: usize) -> Spread {
        let mut cuts = self.cuts.clone();
        if rank > cuts.len() {
            // A piece of a work array: its planes are spread as the array is.
            let last = cuts.last().copied().flatten().filter(|cut| cut.partition == Partition::Split);
            cuts = vec![None; rank - 1];
            cuts.push(last);
        }
        cuts.truncate(rank);
        Spread { cuts, origin: self.origin }
    }

    pub fn is_cut(&self, dim: usize) -> bool {
        self.cuts[dim].is_some()
    }
}

/// The data directives that hold.
#[derive(Debug, Default)]
pub struct Distributions {
    /// Of static storage, with the variable that each is stated on.
    pub cells: BTreeMap<CellId, (UnitId, VarId)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Distributions {
    pub fn new(effects: &Effects) -> Distributions {
        let mut this = Distributions::default();
        let declared = |(unit, var): (UnitId, VarId)| &effects.program.units[unit].vars[var];
        for (id, cell) in effects.cells.all.iter() {
            let mut stated = cell
                .members
                .iter()
                .filter_map(|&member| Some((member, declared(member).distribution.as_ref()?)));
            let Some((member, first)) = stated.next() else { continue };
            let name = &declared(member).name;
            for (_, other) in stated
                .filter(|(_, other)| cell.uniform && (other.class, &other.cuts) != (first.class, &first.cuts))
            {
                let warning = Diagnostic::warning(
                    other.span,
                    format!("`{name}` already has another distribution, which holds"),
                );
                let warning = warning.with_label(first.span, "it is stated here");
                this.diagnostics
                    .push(warning.with_help("state the distribution of a COMMON array in one program unit"));
            }
            if Spread::of(first).is_none() {
                continue;
            }
            let mut others =
                cell.members.iter().filter(|&&other| other != member && !declared(other).temporary);
            let overlay = others.find(|&&other| {
                other.0 == member.0
                    || !crate::cells::same_layout(declared(member), declared(other)) && !cell.uniform
            });
            let kept_whole = |why: String| {
                Diagnostic::warning(first.span, format!("`{name}` is kept whole on every PE: {why}"))
            };
            if let Some(&other) = overlay {
                let (why, help) = match other.0 == member.0 {
                    true => {
                        ("an EQUIVALENCE overlays it", "give it storage of its own, or remove the directive")
                    }
                    false => (
                        "its COMMON block is laid out in two ways",
                        "declare the block alike in every program unit",
                    ),
                };
                let label = format!("`{}` shares its storage", declared(other).name);
                this.diagnostics
                    .push(kept_whole(why.to_owned()).with_label(declared(other).span, label).with_help(help));
            } else if !cell.uniform {
                this.diagnostics
                    .push(kept_whole("a routine reaches it by running past another variable".to_owned()));
            } else if effects.reaches.contains(id) && !effects.calls.partial {
                this.diagnostics.push(kept_whole("code that oxyc did not compile can reach it".to_owned()));
            } else {
                this.cells.insert(id, member);
            }
        }
        this
    }

    /// The variable whose directive gives a location its distribution, if one does.
    pub fn stated<'p>(&self, effects: &Effects<'p>, unit: UnitId, loc: Loc) -> Option<&'p Var> {
        let (unit, var) = match loc {
            Loc::Cell(cell) => *self.cells.get(&cell)?,
            Loc::Var(var) => (unit, var),
        };
        let declared = &effects.program.units[unit].vars[var];
        declared.distribution.as_ref().and_then(Spread::of).map(|_| declared)
    }

    pub fn spread(&self, scene: &crate::scene::Scene, var: VarId) -> Option<Spread> {
        if scene.context.inside.is_some() {
            return None;
        }
        let stated = self
            .stated(scene.effects, scene.id, scene.loc(var))
            .and_then(|stated| Spread::of(stated.distribution.as_ref()?));
        let is_dummy = scene.unit().vars[var].storage == Storage::Dummy;
        stated.or_else(|| scene.context.spreads.get(&var).filter(|_| is_dummy).cloned())
    }
}
