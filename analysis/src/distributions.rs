//! Reaching distributions: which arrays are distributed, and what their dummies inherit.

use std::collections::BTreeMap;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::{Storage, UnitId, Var, VarId};

use crate::alias_classes::{AliasClassId, Loc};
use crate::context::ReachingDistribution;
use crate::effects::Effects;
use crate::instance::Instance;

/// The data directives that hold.
#[derive(Debug, Default)]
pub struct Distributions {
    /// Of static storage, with the variable that each is stated on.
    pub classes: BTreeMap<AliasClassId, (UnitId, VarId)>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Distributions {
    pub fn new(effects: &Effects) -> Distributions {
        let mut this = Distributions::default();
        let declared = |(unit, var): (UnitId, VarId)| &effects.program.units[unit].vars[var];
        for (id, class) in effects.classes.all.iter().filter(|each| !effects.is_addressed(Loc::Class(each.0)))
        {
            let mut stated = class
                .members
                .iter()
                .filter_map(|&member| Some((member, declared(member).distribution.as_ref()?)));
            let Some((member, first)) = stated.next() else { continue };
            let name = &declared(member).name;
            for (_, other) in stated.filter(|(_, other)| {
                class.uniform && (other.class, &other.per_dim) != (first.class, &first.per_dim)
            }) {
                let warning = Diagnostic::warning(
                    other.span,
                    format!("`{name}` already has another distribution, which holds"),
                );
                let warning = warning.with_label(first.span, "it is stated here");
                this.diagnostics
                    .push(warning.with_help("state the distribution of a COMMON array in one program unit"));
            }
            if ReachingDistribution::of(first).is_none() {
                continue;
            }
            let mut others =
                class.members.iter().filter(|&&other| other != member && !declared(other).temporary);
            let overlay = others.find(|&&other| {
                other.0 == member.0
                    || !crate::alias_classes::same_layout(declared(member), declared(other)) && !class.uniform
            });
            let replicated = |why: String| {
                Diagnostic::warning(first.span, format!("`{name}` is replicated on every PE: {why}"))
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
                    .push(replicated(why.to_owned()).with_label(declared(other).span, label).with_help(help));
            } else if !class.uniform {
                this.diagnostics
                    .push(replicated("a routine reaches it by running past another variable".to_owned()));
            } else if effects.reaches.contains(id) && !effects.calls.partial {
                this.diagnostics.push(replicated("code that oxyc did not compile can reach it".to_owned()));
            } else {
                this.classes.insert(id, member);
            }
        }
        this
    }

    /// The variable whose directive gives a location its distribution, if one does.
    pub fn stated<'p>(&self, effects: &Effects<'p>, unit: UnitId, loc: Loc) -> Option<&'p Var> {
        let (unit, var) = match loc {
            Loc::Class(class) => *self.classes.get(&class)?,
            Loc::Var(var) => (unit, var),
        };
        let declared = &effects.program.units[unit].vars[var];
        declared.distribution.as_ref().and_then(ReachingDistribution::of).map(|_| declared)
    }

    pub fn reaching(&self, instance: &Instance, var: VarId) -> Option<ReachingDistribution> {
        if instance.context.inside.is_some() {
            return None;
        }
        let stated = self
            .stated(instance.effects, instance.id, instance.loc(var))
            .and_then(|stated| ReachingDistribution::of(stated.distribution.as_ref()?));
        let is_dummy = instance.unit().vars[var].storage == Storage::Dummy;
        stated.or_else(|| instance.context.distributions.get(&var).filter(|_| is_dummy).cloned())
    }
}
