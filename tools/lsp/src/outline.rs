//! The outline of a file, and the search for a part of the workspace by its name.

use std::collections::HashSet;

use lsp_types::{DocumentSymbol, Location, SymbolInformation, SymbolKind};
use oxyc_frontend::sema::{Entity, Referent, Role};
use oxyc_ir::source::{FileId, Span};

use crate::parts::Part;
use crate::positions::Lines;
use crate::workspace::{Indexed, Workspace};

/// The units of a file, each with its entries, `COMMON` blocks, arrays, types, loops and procedures.
pub fn outline(workspace: &Workspace, file: &Indexed) -> Vec<DocumentSymbol> {
    let text = file.sources.text(FileId::default());
    let outliner = Outliner { file, text, lines: Lines::of(text) };
    file.parts(&workspace.options).iter().map(|part| outliner.part(part)).collect()
}

struct Outliner<'a> {
    file: &'a Indexed,
    text: &'a str,
    lines: Lines,
}

fn holds(outer: Span, inner: Span) -> bool {
    outer.file == inner.file && outer.start <= inner.start && inner.end <= outer.end
}

impl Outliner<'_> {
    fn part(&self, part: &Part) -> DocumentSymbol {
        let mut children = self.declared(part);
        children.extend(self.loops(part));
        children.extend(part.parts.iter().map(|inner| self.part(inner)));
        children.sort_by_key(|child| child.range.start);
        self.symbol(&part.name, part.kind, part.extent, part.at, children)
    }

    /// What semantic analysis found in the part's own statements.
    fn declared(&self, part: &Part) -> Vec<DocumentSymbol> {
        let resolved = &self.file.resolved;
        let units = resolved.units.iter().filter(|unit| holds(unit.layout.span, part.at));
        let is_own = |span: Span| {
            span != part.at
                && holds(part.extent, span)
                && !part.parts.iter().any(|inner| holds(inner.extent, span))
        };
        let mut occurrences =
            Vec::from_iter(units.flat_map(|unit| &unit.occurrences).filter(|each| is_own(each.span)));
        occurrences.sort_by_key(|each| each.span);
        let (mut found, mut listed) = (Vec::new(), HashSet::new());
        for each in occurrences {
            let Referent::Symbol(id) = each.referent else { continue };
            let named = &resolved.symbols[id];
            let kind = match (&named.entity, each.role) {
                (Entity::Procedure | Entity::StatementFunction(_), Role::Defined) => SymbolKind::FUNCTION,
                (Entity::CommonBlock, Role::Defined) => SymbolKind::STRUCT,
                (_, Role::Defined) => SymbolKind::CONSTANT,
                (_, Role::Declared) if named.rank > 0 => SymbolKind::ARRAY,
                _ => continue,
            };
            if listed.insert(&named.name) {
                found.push(self.symbol(&named.name, kind, each.span, each.span, Vec::new()));
            }
        }
        found
    }

    fn loops(&self, part: &Part) -> Vec<DocumentSymbol> {
        // From the last loop back, each takes in the later ones that lie inside it.
        let mut loops: Vec<DocumentSymbol> = Vec::new();
        for &(head, body) in part.loops.iter().rev() {
            let end = self.lines.range(self.text, body).end;
            let inner = std::iter::from_fn(|| loops.pop_if(|later| later.range.start < end)).collect();
            let written = self
                .text
                .get(head.start as usize..head.end as usize)
                .and_then(|written| written.lines().next());
            loops.push(self.symbol(written.unwrap_or("do").trim(), SymbolKind::KEY, body, head, inner));
        }
        loops
    }

    #[expect(deprecated, reason = "the field must be given")]
    fn symbol(
        &self,
        name: &str,
        kind: SymbolKind,
        extent: Span,
        at: Span,
        children: Vec<DocumentSymbol>,
    ) -> DocumentSymbol {
        let [range, selection_range] = [extent, at].map(|span| self.lines.range(self.text, span));
        DocumentSymbol {
            name: name.to_owned(),
            detail: None,
            kind,
            tags: None,
            deprecated: None,
            range,
            selection_range,
            children: Some(children),
        }
    }
}

/// The units, procedures, types and interfaces of the workspace whose names hold the query.
pub fn search(workspace: &Workspace, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for (path, file) in &workspace.indexed {
        let Some(uri) = workspace.uri(path) else { continue };
        let (text, mut lines) = (file.sources.text(FileId::default()), None);
        let mut waiting =
            Vec::from_iter(file.parts(&workspace.options).iter().rev().map(|part| (part, None)));
        while let Some((part, container)) = waiting.pop() {
            waiting.extend(part.parts.iter().rev().map(|inner| (inner, Some(&part.name))));
            // What is no more than its name is a component or the like, or a unit that has none.
            if part.at != part.extent && part.name.contains(&query) {
                let range = lines.get_or_insert_with(|| Lines::of(text)).range(text, part.at);
                #[expect(deprecated, reason = "the field must be given")]
                found.push(SymbolInformation {
                    name: part.name.clone(),
                    kind: part.kind,
                    tags: None,
                    deprecated: None,
                    location: Location::new(uri.clone(), range),
                    container_name: container.cloned(),
                });
            }
        }
    }
    found
}
