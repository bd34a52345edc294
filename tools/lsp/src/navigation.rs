//! Definitions and references, from what semantic analysis found in each file.

use std::path::Path;

use lsp_types::{Location, Position};
use oxyc_frontend::sema::{self, Entity, Occurrence, Referent, Role, Storage, Symbol};
use oxyc_ir::source::Span;
use oxyc_ir::{Unit, UnitId, VarId};

use crate::positions::Lines;
use crate::snapshot::Snapshot;
use crate::workspace::{Indexed, Workspace};

/// A unit, with the file that it was indexed in.
#[derive(Clone, Copy)]
pub struct Context<'w> {
    pub file: &'w Indexed,
    pub unit: &'w sema::Unit,
}

type Found<'w> = (Context<'w>, &'w Occurrence);

pub struct Navigator<'w> {
    pub workspace: &'w Workspace,
    pub snapshot: &'w Snapshot,
}

impl<'w> Context<'w> {
    fn all(file: &'w Indexed) -> impl Iterator<Item = Context<'w>> {
        file.resolved.units.iter().map(move |unit| Context { file, unit })
    }

    fn path(self, span: Span) -> &'w Path {
        Path::new(self.file.sources.name(span.file))
    }

    pub fn symbol(self, referent: Referent) -> Option<&'w Symbol> {
        if let Referent::Symbol(id) = referent { Some(&self.file.resolved.symbols[id]) } else { None }
    }

    fn is_program_wide(self, referent: Referent) -> bool {
        matches!(referent, Referent::Symbol(id) if self.file.resolved.symbols.is_program_wide(id))
    }

    /// A variable's `COMMON` block, and its offset there.
    pub fn in_common(self, symbol: &Symbol) -> Option<(&'w str, u64)> {
        let Storage::Area(area, offset) = symbol.variable()?.storage else { return None };
        Some((self.home(symbol)?.areas.get(area)?.common.as_ref()?, offset))
    }

    /// The unit that declares a symbol, unless that is in no source.
    fn home(self, symbol: &Symbol) -> Option<&'w sema::Unit> {
        let sema::File { symbols, units, .. } = &self.file.resolved;
        let mut scopes = std::iter::successors(Some(symbol.scope), |&scope| symbols[scope].parent);
        scopes.find_map(|scope| units.iter().find(|unit| unit.scope == scope))
    }

    fn occurrences(self, referent: Referent) -> impl Iterator<Item = Found<'w>> {
        self.unit
            .occurrences
            .iter()
            .filter(move |each| each.referent == referent)
            .map(move |each| (self, each))
    }

    /// Those of a procedure or a `COMMON` block, which may be another file's symbol.
    fn occurrences_of_global(self, global: &Symbol) -> impl Iterator<Item = Found<'w>> + use<'w> {
        let own = self.file.resolved.symbols.own(global.scope, &global.name);
        own.into_iter().flat_map(move |id| self.occurrences(Referent::Symbol(id)))
    }
}

impl<'w> Navigator<'w> {
    /// The units of the program.
    fn contexts(&self) -> impl Iterator<Item = Context<'w>> + use<'w> {
        Context::all(self.snapshot.index(self.workspace))
    }

    /// The innermost unit that has started before a position.
    pub fn unit_at(&self, path: &Path, offset: usize) -> Option<Context<'w>> {
        let start = |context: &Context| context.unit.layout.span.start as usize;
        let before =
            self.contexts().filter(|each| each.path(each.unit.layout.span) == path && start(each) <= offset);
        before.max_by_key(start)
    }

    /// What stands at a position. In an included file, that is one thing for each unit that includes it.
    pub fn at(&self, path: &Path, position: Position) -> Vec<Found<'w>> {
        let Some(file) = self.snapshot.file(path) else { return Vec::new() };
        let offset = self.snapshot.offset(file, position);
        let found = |context: Context<'w>| {
            let covers = |each: &&Occurrence| {
                (each.span.start..=each.span.end).contains(&offset) && context.path(each.span) == path
            };
            Some((context, context.unit.occurrences.iter().rfind(covers)?))
        };
        self.contexts().filter_map(found).collect()
    }

    /// The compiled unit and variable that a name stands for.
    pub fn compiled(&self, context: Context, name: &str) -> Option<(UnitId, VarId)> {
        let (id, unit) = self
            .snapshot
            .program
            .units
            .iter()
            .find(|(_, unit)| self.is_same(context, unit) && named(unit, name).is_some())?;
        Some((id, named(unit, name)?))
    }

    fn is_same(&self, context: Context, unit: &Unit) -> bool {
        let (ours, theirs) = (context.unit.span, unit.span);
        ours.start < theirs.end
            && theirs.start < ours.end
            && context.path(ours) == Path::new(self.snapshot.sources.name(theirs.file))
    }

    /// Every occurrence of the same thing: in its unit for a label, and else in the program.
    fn same(&self, context: Context<'w>, referent: Referent) -> Vec<Found<'w>> {
        match referent {
            Referent::Label(_) => context.occurrences(referent).collect(),
            Referent::Symbol(_) => self.contexts().flat_map(|other| other.occurrences(referent)).collect(),
        }
    }

    pub fn definition(&self, context: Context<'w>, referent: Referent) -> Option<Found<'w>> {
        let best =
            self.same(context, referent).into_iter().min_by_key(|(_, each)| std::cmp::Reverse(each.role))?;
        // A name with no declaration starts where it is first used, but a label or procedure does not.
        let is_local = context.symbol(referent).is_some_and(|symbol| context.home(symbol).is_some());
        (is_local || best.1.role > Role::Use).then_some(best)
    }

    pub fn definitions(&self, path: &Path, position: Position) -> Vec<Location> {
        let found = self.at(path, position);
        self.locations(found.iter().filter_map(|(context, each)| self.definition(*context, each.referent)))
    }

    pub fn references(&self, path: &Path, position: Position, declarations: bool) -> Vec<Location> {
        let mut found = Vec::new();
        for (context, each) in self.at(path, position) {
            found.extend(self.same(context, each.referent));
            let Some(symbol) = context.symbol(each.referent) else { continue };
            match symbol.entity {
                Entity::Variable(_) => found.extend(self.partners(context, symbol)),
                Entity::Procedure if context.is_program_wide(each.referent) => {
                    found.extend(self.other_callers(context, each.referent))
                }
                _ => {}
            }
        }
        self.locations(found.into_iter().filter(|(_, each)| declarations || each.role == Role::Use))
    }

    /// The uses of a procedure in files outside this program that would link with the same definition.
    fn other_callers(&self, context: Context<'w>, referent: Referent) -> Vec<Found<'w>> {
        let Some(((home, defined), symbol)) =
            self.definition(context, referent).zip(context.symbol(referent))
        else {
            return Vec::new();
        };
        let home = home.path(defined.span);
        let mut found = Vec::new();
        for (path, file) in
            self.workspace.indexed.iter().filter(|(path, _)| !self.snapshot.files.contains(path))
        {
            let uses: Vec<_> =
                Context::all(file).flat_map(|other| other.occurrences_of_global(symbol)).collect();
            if !uses.is_empty() && self.workspace.program_of(path).iter().any(|file| file == home) {
                found.extend(uses);
            }
        }
        found
    }

    /// The variables that start at the same place as one in `COMMON` or `EQUIVALENCE`, whatever they are called.
    fn partners(&self, context: Context<'w>, own: &Symbol) -> Vec<Found<'w>> {
        let storage = |symbol: &Symbol| symbol.variable().map(|variable| variable.storage);
        let (mut found, in_common) = (Vec::new(), context.in_common(own));
        for other in self.contexts() {
            let is_partner = |theirs: &Symbol| match (storage(own), in_common) {
                (_, Some(place)) => other.in_common(theirs) == Some(place),
                (Some(Storage::Area(..)), None) => {
                    theirs.scope == own.scope && storage(theirs) == storage(own)
                }
                _ => false,
            };
            let members = other.file.resolved.symbols.members(other.unit.scope);
            let partners = members.filter(|(_, symbol)| is_partner(symbol));
            found.extend(partners.flat_map(|(id, _)| self.same(other, Referent::Symbol(id))));
        }
        found
    }

    fn locations(&self, found: impl Iterator<Item = Found<'w>>) -> Vec<Location> {
        let mut places: Vec<_> = found
            .map(|(context, each)| {
                (context.path(each.span), context.file.sources.text(each.span.file), each.span)
            })
            .collect();
        places.sort_by_key(|&(path, _, span)| (path, span.start));
        places.dedup_by_key(|&mut (path, _, span)| (path, span.start));
        let mut locations = Vec::new();
        for file in places.chunk_by(|a, b| a.0 == b.0) {
            let (path, text, _) = file[0];
            let (Some(uri), lines) = (self.workspace.uri(path), Lines::of(text)) else { continue };
            locations
                .extend(file.iter().map(|&(.., span)| Location::new(uri.clone(), lines.range(text, span))));
        }
        locations
    }
}

fn named(unit: &Unit, name: &str) -> Option<VarId> {
    unit.vars.iter().find(|(_, var)| var.name == name && !var.temporary).map(|(id, _)| id)
}
