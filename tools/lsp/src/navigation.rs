//! Outline, definitions and references, from the index of each file.

use std::path::{Path, PathBuf};

use lsp_types::{DocumentSymbol, Location, Position, Range, SymbolInformation, SymbolKind};
use oxyc_frontend::index::{Occurrence, Role, Symbol, UnitIndex, UnitKind};
use oxyc_ir::source::{FileId, Span};
use oxyc_ir::{Storage, Unit, UnitId, VarId};

use crate::positions::Lines;
use crate::snapshot::Snapshot;
use crate::workspace::{Indexed, Workspace};

/// A unit, with the file that it was indexed in.
#[derive(Clone, Copy)]
pub struct Scope<'w> {
    pub file: &'w Indexed,
    pub unit: &'w UnitIndex,
}

pub struct Navigator<'w> {
    pub workspace: &'w Workspace,
    pub snapshot: &'w Snapshot,
}

impl<'w> Scope<'w> {
    fn path(self, span: Span) -> &'w Path {
        Path::new(self.file.sources.name(span.file))
    }

    fn occurrences(self, symbol: Symbol) -> impl Iterator<Item = (Scope<'w>, &'w Occurrence)> {
        self.unit.occurrences.iter().filter(move |each| each.symbol == symbol).map(move |each| (self, each))
    }
}

impl<'w> Navigator<'w> {
    fn scopes<'p>(&self, files: impl IntoIterator<Item = &'p PathBuf>) -> Vec<Scope<'w>> {
        let files = files.into_iter().filter_map(|path| self.workspace.indexed.get(path));
        files.flat_map(|file| file.units.iter().map(|unit| Scope { file, unit })).collect()
    }

    /// What stands at a position. In an included file, that is one thing for each unit that includes it.
    pub fn at(&self, path: &Path, position: Position) -> Vec<(Scope<'w>, &'w Occurrence)> {
        let Some(file) = self.snapshot.file(path) else { return Vec::new() };
        let offset = self.snapshot.offset(file, position);
        let found = |scope: Scope<'w>| {
            let covers = |each: &&Occurrence| {
                (each.span.start..=each.span.end).contains(&offset) && scope.path(each.span) == path
            };
            Some((scope, scope.unit.occurrences.iter().rfind(covers)?))
        };
        self.scopes(&self.snapshot.files).into_iter().filter_map(found).collect()
    }

    /// The compiled unit and variable that a name stands for.
    pub fn variable(&self, scope: Scope, name: &str) -> Option<(UnitId, VarId)> {
        let (id, unit) = self
            .snapshot
            .program
            .units
            .iter()
            .find(|(_, unit)| self.is_same(scope, unit) && named(unit, name).is_some())?;
        Some((id, named(unit, name)?))
    }

    fn is_same(&self, scope: Scope, unit: &Unit) -> bool {
        let (ours, theirs) = (scope.unit.span, unit.span);
        ours.start < theirs.end
            && theirs.start < ours.end
            && scope.path(ours) == Path::new(self.snapshot.sources.name(theirs.file))
    }

    /// Every occurrence of the same thing: in its unit for a name or label, and else in the program.
    fn same(&self, scope: Scope<'w>, symbol: &Symbol) -> Vec<(Scope<'w>, &'w Occurrence)> {
        match symbol {
            Symbol::Local(_) | Symbol::Label(_) => scope.occurrences(symbol.clone()).collect(),
            _ => self
                .scopes(&self.snapshot.files)
                .into_iter()
                .flat_map(|other| other.occurrences(symbol.clone()))
                .collect(),
        }
    }

    pub fn definition(&self, scope: Scope<'w>, symbol: &Symbol) -> Option<(Scope<'w>, &'w Occurrence)> {
        let all = self.same(scope, symbol).into_iter();
        let best = all.min_by_key(|(_, each)| std::cmp::Reverse(each.role))?;
        // A name with no declaration starts where it is first used, but a label or procedure does not.
        (matches!(symbol, Symbol::Local(_)) || best.1.role > Role::Use).then_some(best)
    }

    pub fn definitions(&self, path: &Path, position: Position) -> Vec<Location> {
        let found = self.at(path, position);
        self.locations(found.iter().filter_map(|(scope, each)| self.definition(*scope, &each.symbol)))
    }

    pub fn references(&self, path: &Path, position: Position, declarations: bool) -> Vec<Location> {
        let mut found = Vec::new();
        for (scope, each) in self.at(path, position) {
            found.extend(self.same(scope, &each.symbol));
            match &each.symbol {
                Symbol::Local(name) => found.extend(self.common_partners(scope, name)),
                Symbol::Procedure(_) => found.extend(self.other_callers(scope, &each.symbol)),
                _ => {}
            }
        }
        self.locations(found.into_iter().filter(|(_, each)| declarations || each.role == Role::Use))
    }

    /// The uses of a procedure in files outside this program that would link with the same definition.
    fn other_callers(&self, scope: Scope<'w>, symbol: &Symbol) -> Vec<(Scope<'w>, &'w Occurrence)> {
        let Some((home, _)) = self.definition(scope, symbol) else { return Vec::new() };
        let home = home.path(Span::default());
        let mut found = Vec::new();
        for path in self.workspace.indexed.keys().filter(|path| !self.snapshot.files.contains(path)) {
            let uses: Vec<_> =
                self.scopes([path]).into_iter().flat_map(|other| other.occurrences(symbol.clone())).collect();
            if !uses.is_empty() && self.workspace.program_of(path).iter().any(|file| file == home) {
                found.extend(uses);
            }
        }
        found
    }

    /// The variables that start at the same place in a `COMMON` block, whatever they are called.
    fn common_partners(&self, scope: Scope<'w>, name: &str) -> Vec<(Scope<'w>, &'w Occurrence)> {
        let units = &self.snapshot.program.units;
        let storage = self.variable(scope, name).map(|(unit, var)| &units[unit].vars[var].storage);
        let Some(storage @ Storage::Area(..)) = storage else { return Vec::new() };
        let mut found = Vec::new();
        for other in self.scopes(&self.snapshot.files) {
            let vars =
                units.values().filter(|unit| self.is_same(other, unit)).flat_map(|unit| unit.vars.values());
            for var in vars.filter(|var| var.storage == *storage) {
                found.extend(other.occurrences(Symbol::Local(var.name.clone())));
            }
        }
        found
    }

    fn locations(&self, found: impl Iterator<Item = (Scope<'w>, &'w Occurrence)>) -> Vec<Location> {
        let mut places: Vec<_> = found
            .map(|(scope, each)| (scope.path(each.span), scope.file.sources.text(each.span.file), each.span))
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

/// The units of a file, each with its entries, `COMMON` blocks, arrays and loops.
pub fn outline(file: &Indexed) -> Vec<DocumentSymbol> {
    let own = FileId::default();
    let text = file.sources.text(own);
    let lines = Lines::of(text);
    let range = |span| lines.range(text, span);
    let of_unit = |unit: &UnitIndex| {
        let mut children: Vec<DocumentSymbol> = Vec::new();
        let (name, at) = unit.name.clone().unwrap_or_else(|| (unnamed(unit.kind).to_owned(), unit.span));
        for each in unit.occurrences.iter().filter(|each| each.span.file == own && each.span != at) {
            let (name, kind) = match (&each.symbol, each.role) {
                (Symbol::Procedure(name), Role::Defined) => (name.clone(), SymbolKind::FUNCTION),
                (Symbol::Common(name), Role::Defined) => (format!("/{name}/"), SymbolKind::STRUCT),
                (Symbol::Local(name), Role::Defined) => (name.clone(), SymbolKind::CONSTANT),
                (Symbol::Local(name), Role::Declared) if unit.arrays.contains(name) => {
                    (name.clone(), SymbolKind::ARRAY)
                }
                _ => continue,
            };
            if children.iter().all(|child| child.name != name) {
                children.push(symbol(name, kind, range(each.span), range(each.span), Vec::new()));
            }
        }
        // From the last loop back, each takes in the later ones that lie inside it.
        let mut loops: Vec<DocumentSymbol> = Vec::new();
        for &(head, whole) in unit.loops.iter().rev().filter(|(head, _)| head.file == own) {
            let inner =
                std::iter::from_fn(|| loops.pop_if(|later| later.range.start < range(whole).end)).collect();
            let spelt =
                text.get(head.start as usize..head.end as usize).and_then(|spelt| spelt.lines().next());
            loops.push(symbol(
                spelt.unwrap_or("do").trim().to_owned(),
                SymbolKind::KEY,
                range(whole),
                range(head),
                inner,
            ));
        }
        children.extend(loops.into_iter().rev());
        symbol(name, kind_of(unit.kind), range(unit.span), range(at), children)
    };
    file.units.iter().filter(|unit| unit.span.file == own).map(of_unit).collect()
}

/// The units of the workspace whose names hold the query.
pub fn search(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for file in workspace.indexed.values() {
        for unit in &file.units {
            let Some((name, span)) = unit.name.as_ref().filter(|(name, _)| name.contains(&query)) else {
                continue;
            };
            let Some(uri) = workspace.uri(Path::new(file.sources.name(span.file))) else { continue };
            let text = file.sources.text(span.file);
            let location = Location::new(uri, Lines::of(text).range(text, *span));
            #[expect(deprecated, reason = "the field must be given")]
            found.push(SymbolInformation {
                name: name.clone(),
                kind: kind_of(unit.kind),
                tags: None,
                deprecated: None,
                location,
                container_name: None,
            });
        }
    }
    found
}

fn unnamed(kind: UnitKind) -> &'static str {
    match kind {
        UnitKind::BlockData => "(block data)",
        UnitKind::Program => "(main program)",
        _ => "(procedure)",
    }
}

fn kind_of(kind: UnitKind) -> SymbolKind {
    if matches!(kind, UnitKind::Subroutine | UnitKind::Function) {
        SymbolKind::FUNCTION
    } else {
        SymbolKind::MODULE
    }
}

#[expect(deprecated, reason = "the field must be given")]
fn symbol(
    name: String,
    kind: SymbolKind,
    range: Range,
    selection_range: Range,
    children: Vec<DocumentSymbol>,
) -> DocumentSymbol {
    DocumentSymbol {
        name,
        detail: None,
        kind,
        tags: None,
        deprecated: None,
        range,
        selection_range,
        children: Some(children),
    }
}
