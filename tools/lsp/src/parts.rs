//! The named parts of a file, from its syntax alone: units, the procedures in them, types and interfaces.

use lsp_types::SymbolKind;
use oxyc_frontend::Options;
use oxyc_frontend::ast::{Declaration, Name, Unit, UnitKind};
use oxyc_ir::source::{FileId, Sources, Span};

pub struct Part {
    pub name: String,
    pub kind: SymbolKind,
    /// Of its name, and of all of it.
    pub at: Span,
    pub extent: Span,
    /// Its own `DO` statements, each with its loop's extent.
    pub loops: Vec<(Span, Span)>,
    pub parts: Vec<Part>,
}

impl Part {
    fn new(name: &Name, kind: SymbolKind, extent: Span, parts: Vec<Part>) -> Part {
        Part { name: name.text.clone(), kind, at: name.span, extent, loops: Vec::new(), parts }
    }

    fn leaf(name: &Name, kind: SymbolKind) -> Part {
        Part::new(name, kind, name.span, Vec::new())
    }
}

/// Those in the first file's own text.
pub fn of_file(sources: &Sources, options: &Options) -> Vec<Part> {
    let (own, mut alone) = (FileId::default(), Sources::default());
    alone.add(sources.name(own).to_owned(), sources.bytes(own).to_vec());
    let nothing = &mut |name: &str, _: &str| Some((name.to_owned(), Vec::new()));
    let (tree, _) = oxyc_frontend::parse(&mut alone, own, options, nothing);
    tree.units.iter().map(of_unit).collect()
}

fn of_unit(unit: &Unit) -> Part {
    let (header, extent) = (unit.header.as_ref(), unit.layout.span);
    let (kind, unnamed) = match header.map_or(UnitKind::Program, |header| header.kind) {
        UnitKind::Program => (SymbolKind::MODULE, "(main program)"),
        UnitKind::BlockData => (SymbolKind::MODULE, "(block data)"),
        UnitKind::Module | UnitKind::Submodule => (SymbolKind::MODULE, "(module)"),
        UnitKind::Subroutine | UnitKind::Function | UnitKind::ModuleProcedure => {
            (SymbolKind::FUNCTION, "(procedure)")
        }
    };
    let unnamed = Name { text: unnamed.to_owned(), span: extent };
    let name = header.and_then(|header| header.name.as_ref()).unwrap_or(&unnamed);
    let declared =
        unit.specification.declarations.iter().flat_map(|(each, span)| of_declaration(each, *span));
    let parts = declared.chain(unit.contained.iter().map(of_unit)).collect();
    Part { loops: unit.layout.loops.clone(), ..Part::new(name, kind, extent, parts) }
}

fn of_declaration(declaration: &Declaration, first: Span) -> Vec<Part> {
    let holder = |name: &Name, kind, parts: Vec<Part>| {
        let extent = parts.iter().fold(first, |extent, part| extent.to(part.extent));
        Vec::from_iter((!name.text.is_empty()).then(|| Part::new(name, kind, extent, parts)))
    };
    match declaration {
        Declaration::Type(ty) => {
            let entities = ty.components.declarations.iter().flat_map(|(each, _)| match each {
                Declaration::Typed(_, _, entities) => &entities[..],
                _ => &[],
            });
            let components = entities.map(|entity| Part::leaf(&entity.declarator.name, SymbolKind::FIELD));
            let bindings =
                ty.bindings.iter().map(|each| &each.name).chain(ty.generics.iter().map(|each| &each.name));
            let parts = components.chain(bindings.map(|name| Part::leaf(name, SymbolKind::METHOD)));
            holder(&ty.name, SymbolKind::STRUCT, parts.collect())
        }
        Declaration::Interface(interface) => {
            let bodies =
                interface.bodies.iter().map(|body| Part { kind: SymbolKind::INTERFACE, ..of_unit(body) });
            match &interface.name {
                Some(name) => holder(name, SymbolKind::INTERFACE, bodies.collect()),
                None => bodies.collect(),
            }
        }
        Declaration::Enum(all) => {
            all.iter().map(|each| Part::leaf(&each.declarator.name, SymbolKind::ENUM_MEMBER)).collect()
        }
        _ => Vec::new(),
    }
}
