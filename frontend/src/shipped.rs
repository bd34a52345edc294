//! Takes in a module that gfortran compiled, piece by piece.

use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::{Sources, Span};

use crate::gfortran::{Library, Origin, Piece};
use crate::link::Linker;
use crate::lower;
use crate::options::{Options, SourceForm};
use crate::sema::{self, Entity, Module, Purpose, SymbolId, SymbolTable};
use crate::syntax::ast;
use crate::syntax::parse::Parser;

/// The private components of such modules. They are public while more are taken in, whose constants name them.
#[derive(Default)]
pub struct Shipped {
    private: Vec<SymbolId>,
}

fn find(symbols: &SymbolTable, origin: &Origin) -> Option<SymbolId> {
    symbols.exported(&origin.key(), &origin.name)
}

impl Shipped {
    /// The intrinsic modules that it needs have been compiled. Messages show its text under the file's path.
    pub fn take_in(
        &mut self,
        module: &str,
        path: String,
        library: Library,
        sources: &mut Sources,
        symbols: &mut SymbolTable,
        linker: &mut Linker,
    ) {
        let Library { mut pieces, exports } = library;
        pieces.retain(|piece| !symbols.modules.contains_key(&piece.members[0].key()));
        let text: String = pieces.iter().filter_map(|piece| piece.text.as_deref()).collect();
        let file = sources.add(path, format!("! {module}\n{text}").into_bytes());
        let options = &Options { form: Some(SourceForm::Free), ..Options::default() };
        let (mut faults, included) = (Vec::new(), &mut Default::default());
        let tree = Parser { sources, options, include: &mut |_, _| None, diagnostics: &mut faults, included }
            .tree(file);
        let (mut units, mut start) = (tree.units.into_iter().peekable(), module.len() + 3);

        self.private.iter().for_each(|&id| symbols[id].attributes.private = false);
        for piece in &pieces {
            let range = start as u32..(start + piece.text.as_ref().map_or(0, String::len)) as u32;
            start = range.end as usize;
            let units: Vec<_> =
                std::iter::from_fn(|| units.next_if(|unit| unit.span.start < range.end)).collect();
            let is_sound = |faults: &[Diagnostic]| {
                !faults
                    .iter()
                    .any(|fault| fault.severity == Severity::Error && range.contains(&fault.span.start))
            };
            let mut resolved = None;
            if units.len() == 1
                && is_sound(&faults)
                && piece.needs.iter().all(|needed| find(symbols, needed).is_some())
            {
                let (mut found, tree) = (Vec::new(), ast::File { units, ..ast::File::default() });
                resolved = symbols.apart(&piece.members[0].module, |symbols| {
                    let file = sema::resolve(
                        tree,
                        std::mem::take(symbols),
                        sources,
                        options,
                        Purpose::Compile,
                        &mut found,
                    );
                    lower::interface(&file, linker);
                    *symbols = file.symbols;
                });
                resolved = resolved.filter(|_| is_sound(&found));
            }
            let names = if let Some(Module::Resolved(names)) = resolved { names } else { Vec::new() };
            symbols
                .modules
                .extend(piece.members.iter().map(|member| (member.key(), Module::Resolved(names.clone()))));
            self.complete(piece, symbols);
        }
        self.private.iter().for_each(|&id| symbols[id].attributes.private = true);

        let names = exports.into_iter().map(|(name, export)| {
            let specifics = export.specifics.iter().filter_map(|origin| find(symbols, origin)).collect();
            (name, export.entity.and_then(|origin| find(symbols, &origin)), specifics)
        });
        symbols.assemble(module, names.collect(), Span { file, start: 2, end: 2 + module.len() as u32 });
    }

    /// Adds what the text could not say.
    fn complete(&mut self, piece: &Piece, symbols: &mut SymbolTable) {
        let members: Vec<_> = piece.members.iter().filter_map(|member| find(symbols, member)).collect();
        for &id in &members {
            let name = symbols[id].name.clone();
            let own = |pairs: &[(String, String)]| -> Vec<String> {
                pairs.iter().filter(|(owner, _)| *owner == name).map(|(_, part)| part.clone()).collect()
            };
            if let Entity::Type(derived) = &symbols[id].entity {
                self.private.extend(
                    own(&piece.private).iter().filter_map(|component| symbols.own(derived.scope, component)),
                );
            }
            let (unchecked, interface) = (own(&piece.unchecked), symbols[id].interface.clone());
            for &dummy in interface.iter().flat_map(|interface| interface.dummies.iter().flatten()) {
                symbols[dummy].attributes.unchecked = unchecked.contains(&symbols[dummy].name);
            }
            symbols
                .unshared
                .extend(piece.bound.contains(&name).then(|| (id, "a type with bindings".to_owned())));
        }
        symbols.adopt(&members);
    }
}
