//! The files of the crate.

use std::fmt::Write;

use oxyc_ir::UnitKind;
use proc_macro2::TokenStream;
use quote::quote;

use super::data::{self, LinkName};
use super::emitter::{Emitter, Home, is_for_speed};
use super::function;
use super::layout::{Layout, printable};
use super::names::{Namer, spelling};

/// A library crate that depends on `oxyc_runtime`. If there is a main program, its `main` runs it.
#[derive(Clone, Debug, Default)]
pub struct Crate {
    /// Each file's name and text. The root is `lib.rs`.
    pub files: Vec<(String, String)>,
}

/// The lints that a faithful translation cannot satisfy, and why.
const LINTS: &str = "\
// Variables start at zero, and what the Fortran sets but never uses or never reaches is kept.
#![allow(unused_assignments, unused_variables, unused_mut, unreachable_code, unconditional_recursion)]
// Integers wrap, and dividing one by zero is an error only if it happens.
#![allow(arithmetic_overflow, overflowing_literals, unconditional_panic, unused_comparisons)]
// The rest are matters of style.
#![allow(double_negations, non_snake_case, unused_braces, unused_imports, unused_labels, unused_unsafe)]
#![allow(improper_ctypes, improper_ctypes_definitions)]
#![allow(clashing_extern_declarations, invalid_nan_comparisons, long_running_const_eval, unreachable_patterns)]
";

const SUBSCRIPTS: &str = "\
/// With `true`, a subscript that leads outside an array's storage is a run-time error. With `false`,
/// subscripts are taken on trust, as in Fortran, which is faster.";

impl Emitter<'_> {
    pub(super) fn files(mut self) -> Crate {
        let mut modules = Vec::new();
        for (home, name) in self.modules.clone() {
            let about = match &home {
                Home::File(file) => {
                    format!(
                        "From {}.",
                        printable(file_name(self.sources.name(*file))).replace(['[', '<', '`'], "_")
                    )
                }
                Home::Module(module) => format!("The module `{module}`."),
            };
            modules.extend(module(&name.to_string(), &about, |layout| self.source_items(&home, layout)));
        }
        modules.extend(module(
            "common",
            "The storage of `COMMON` blocks and `EQUIVALENCE` groups.",
            |layout| self.area_items(None, layout),
        ));
        modules.extend(module("records", "The record types.", |layout| {
            self.records.items(&self.program.records, layout)
        }));
        modules.extend(module("procedures", "The routines that are passed as arguments.", |layout| {
            self.procedure_items(layout)
        }));
        modules.extend(module("foreign", "Calls to and from code in other languages.", |layout| {
            self.foreign_items(layout)
        }));
        let about =
            "The runtime's functions that the program calls. They trust the sizes that they are given.";
        modules.extend(module("rt", about, |layout| {
            let items = self.boundary.runtime_items(layout, self.has_traps);
            if items.is_empty() { items } else { quote!(use oxyc_runtime::abi; #items) }
        }));

        let mut files = vec![("lib.rs".to_owned(), self.root(&modules))];
        files.extend(modules.into_iter().map(|module| (module.file(), module.text)));
        Crate { files }
    }

    fn root(&self, modules: &[Module]) -> String {
        let mut text = format!("//! Translated from Fortran by oxyc.\n\n{LINTS}\n");
        for Module { name, .. } in modules {
            let visibility = if name == "rt" { "" } else { "pub " };
            writeln!(text, "{visibility}mod {name};").expect("a string grows");
        }
        let checked = !self.program.units.values().all(is_for_speed);
        text += &format!("\npub use oxyc_runtime::fortran::*;\n\n{SUBSCRIPTS}\n");
        text +=
            &format!("pub type Array<S, const N: usize> = oxyc_runtime::fortran::Array<S, N, {checked}>;\n");
        if let Some(main) = self.program.main() {
            let (path, directives) =
                (self.path(main, None).to_string().replace(' ', ""), self.program.has_directives);
            text += &format!("\npub fn main() -> ! {{\n    let has_directives = {directives};\n");
            if self.options.lists_lines {
                text += "    Lines { root: module_path!(), files: LINES }.register();\n";
            }
            text += &format!("    run({path}, has_directives)\n}}\n");
            text.extend(self.options.lists_lines.then(|| line_table(modules)));
        }
        text
    }

    fn source_items(&mut self, home: &Home, layout: &mut Layout) -> TokenStream {
        let mut statics = Namer::default();
        let units = self
            .program
            .units
            .iter()
            .filter(|(id, unit)| Home::of(unit) == *home && !self.unused.contains(id));
        let (units, mut items) = (units.collect::<Vec<_>>(), TokenStream::new());
        if !units.is_empty()
            && units.iter().all(|(_, unit)| is_for_speed(unit))
            && !self.program.units.values().all(is_for_speed)
        {
            items.extend(quote!(
                pub type Array<S, const N: usize> = oxyc_runtime::fortran::Array<S, N, false>;
            ));
        }
        let data = units.iter().filter(|(_, unit)| unit.kind == UnitKind::BlockData);
        if let Home::Module(_) = home {
            items.extend(
                data.flat_map(|(_, unit)| &unit.comments).map(|(_, text)| layout.comment(text.trim())),
            );
            items.extend(self.area_items(Some(home), layout));
            let areas =
                self.program.areas.iter().filter(|(_, area)| Home::of_area(area).as_ref() == Some(home));
            areas.for_each(|(id, _)| drop(statics.fresh(&spelling(&self.areas[id]))));
        }
        for (id, unit) in units {
            if unit.kind != UnitKind::BlockData {
                items.extend(function::emit(self, layout, &mut statics, id));
            } else if let Home::File(_) = home {
                let note = format!("The values of the BLOCK DATA unit {} are in common.rs.", unit.name);
                items.extend([layout.blank(), layout.comment(&note)]);
                items.extend(unit.comments.iter().map(|(_, text)| layout.comment(text.trim())));
            }
        }
        items
    }

    fn area_items(&self, home: Option<&Home>, layout: &mut Layout) -> TokenStream {
        let mut items = TokenStream::new();
        for ((id, area), name) in self.program.areas.iter().zip(self.areas.values()) {
            if Home::of_area(area).as_ref() != home {
                continue;
            }
            if self.mapped.areas.contains_key(&id) {
                let (sizes, complaint) =
                    ([area.bytes, self.mapped.total].map(data::number), &self.mapped.complaint);
                items.extend([
                    layout.blank(),
                    quote!(pub static #name: Mapped = Mapped::new(#(#sizes,)* #complaint);),
                ]);
                continue;
            }
            if let Some(var) = self.global(id) {
                let (ty, value) = self.records.first_value(var, &area.initial);
                let global = match var.ty.is_record() && !data::is_zero(&area.initial) {
                    true => {
                        let (bytes, runs) = (data::number(area.bytes), data::runs(&area.initial));
                        quote!(Global::with_data::<#bytes>(#runs))
                    }
                    false => quote!(Global::new(#value)),
                };
                items.extend([layout.blank(), quote!(pub static #name: Global<#ty> = #global;)]);
                continue;
            }
            let linked = self.is_linked(id);
            // With a unit's name, since objects that are compiled apart may be linked together.
            let own = || format!("{}.{}", spelling(&self.functions[Default::default()]), spelling(name));
            let symbol = LinkName {
                name: self.program.area_symbol(area).filter(|_| linked).unwrap_or_else(own),
                linked,
            };
            items
                .extend([layout.blank(), data::area(layout, true, name, area.bytes, &area.initial, &symbol)]);
        }
        items
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

struct Module {
    name: String,
    text: String,
    /// The lines, from 1, at which the code of a Fortran statement starts.
    origins: Vec<(usize, String)>,
}

impl Module {
    fn file(&self) -> String {
        format!("{}.rs", self.name.trim_start_matches("r#"))
    }
}

fn line_table(modules: &[Module]) -> String {
    let files = modules.iter().filter(|module| !module.origins.is_empty()).map(|module| {
        let lines: String = module.origins.iter().map(|origin| format!("        {origin:?},\n")).collect();
        format!("    ({:?}, &[\n{lines}    ]),\n", module.file())
    });
    let about = "/// The Fortran statement that each line comes from, for backtraces.";
    format!("\n{about}\nstatic LINES: &[(&str, &[(usize, &str)])] = &[\n{}];\n", files.collect::<String>())
}

/// `None` if it would be empty.
fn module(name: &str, about: &str, items: impl FnOnce(&mut Layout) -> TokenStream) -> Option<Module> {
    let mut layout = Layout::default();
    let items = items(&mut layout);
    let text = (!items.is_empty()).then(|| layout.render(quote!(use crate::*; #items)))?;
    let heading = format!("//! {about}\n\n");
    let origins =
        layout.origins.into_iter().map(|(line, origin)| (heading.lines().count() + line + 1, origin));
    Some(Module { name: name.to_owned(), origins: origins.collect(), text: heading + &text })
}
