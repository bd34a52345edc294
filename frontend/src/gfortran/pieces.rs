//! Divides a file's entities into pieces, and puts each after those that it needs.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::graphmap::DiGraphMap;

use super::declarations::Text;
use super::expressions::Speller;
use super::symbols::{Symbol, Table};

/// The bit of `NO_ARG_CHECK` among a symbol's directives.
const UNCHECKED: usize = 1 << 5;

/// An entity, by the module that declares it and its name there.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    pub module: String,
    pub name: String,
}

impl Origin {
    fn of(symbol: &Symbol, file: &str) -> Origin {
        let mut own =
            Origin { module: symbol.module.trim_start_matches("__").to_owned(), name: symbol.name.clone() };
        if own.module.is_empty() {
            // A type that an interface body defines.
            own.module = format!("{file}_{}", symbol.number);
        } else if own.is_intrinsic()
            && symbol.value[0].text() == "CONSTANT"
            && symbol.data.ty[0].text() == "INTEGER"
        {
            // The file has only the name that `USE` gave it, as in `wp => real64`.
            own.module += &format!("_{}", symbol.value[3].text().replace('-', "_"));
        }
        own
    }

    pub fn is_intrinsic(&self) -> bool {
        ["iso_c_binding", "iso_fortran_env", "ieee_arithmetic", "ieee_exceptions", "ieee_features"]
            .contains(&self.module.as_str())
    }

    /// The name by which `USE` finds the module that has it.
    pub fn key(&self) -> String {
        if self.is_intrinsic() { self.module.clone() } else { format!("{}$${}", self.module, self.name) }
    }
}

/// One entity, or several that need each other.
pub struct Piece {
    pub members: Vec<Origin>,
    pub needs: Vec<Origin>,
    /// A module with the name of the one that declares them, unless they cannot be spelt.
    pub text: Option<String>,
    /// Each type with a private component.
    pub private: Vec<(String, String)>,
    /// The types that have bindings, which the text lacks.
    pub bound: Vec<String>,
    /// Each procedure with a dummy that takes any argument.
    pub unchecked: Vec<(String, String)>,
}

/// What a public name stands for.
#[derive(Default)]
pub struct Export {
    pub entity: Option<Origin>,
    /// If it is generic.
    pub specifics: Vec<Origin>,
}

pub struct Library {
    pub pieces: Vec<Piece>,
    pub exports: BTreeMap<String, Export>,
}

impl Library {
    pub fn intrinsic_modules(&self) -> BTreeSet<String> {
        let exported = self.exports.values().flat_map(|export| export.entity.iter().chain(&export.specifics));
        let named = self.pieces.iter().flat_map(|piece| &piece.needs).chain(exported);
        named.filter(|origin| origin.is_intrinsic()).map(Origin::key).collect()
    }
}

pub fn library<'a>(module: &str, table: &'a Table<'a>) -> Option<Library> {
    let origin = |symbol: &Symbol| Origin::of(symbol, module);
    let (mut exports, mut due) = (BTreeMap::<String, Export>::new(), Vec::new());
    for (name, numbers) in &table.generics {
        let export = exports.entry(name.clone()).or_default();
        for number in numbers {
            let symbol = table.symbols.get(number)?;
            match symbol.flavour() {
                "DERIVED" => export.entity = Some(origin(symbol)),
                _ => export.specifics.push(origin(symbol)),
            }
            export.entity = export.entity.take().or((symbol.name == *name).then(|| origin(symbol)));
            due.push(symbol);
        }
    }
    for (name, number) in &table.public {
        let symbol = table.symbols.get(number)?;
        let is_hidden =
            name.starts_with('_') || symbol.flavour() == "MODULE" || symbol.module == "(intrinsic)";
        let is_generic =
            table.generics.contains_key(name) || symbol.is("GENERIC") && symbol.dummies.is_empty();
        if !is_hidden && (symbol.flavour() == "DERIVED" || !is_generic) {
            exports.entry(name.clone()).or_default().entity = Some(origin(symbol));
            due.push(symbol);
        }
    }

    // A symbol may stand in the file several times. The first that is met stands for all.
    let mut first: HashMap<Origin, &Symbol> = HashMap::new();
    let mut needs = DiGraphMap::<usize, ()>::new();
    while let Some(symbol) = due.pop() {
        let own = origin(symbol);
        if own.is_intrinsic() {
            continue;
        }
        let symbol = *first.entry(own).or_insert(symbol);
        if needs.contains_edge(symbol.number, symbol.number) {
            continue;
        }
        // It names itself.
        for needed in
            spell(table, &[symbol]).0.named.into_values().filter(|needed| !origin(needed).is_intrinsic())
        {
            let needed = *first.entry(origin(needed)).or_insert(needed);
            needs.add_edge(symbol.number, needed.number, ());
            due.push(needed);
        }
    }
    let groups = petgraph::algo::tarjan_scc(&needs).into_iter();
    let pieces =
        groups.map(|group| piece(module, table, group.iter().map(|number| &table.symbols[number]).collect()));
    Some(Library { pieces: pieces.collect(), exports })
}

fn spell<'a>(table: &'a Table<'a>, members: &[&'a Symbol<'a>]) -> (Speller<'a>, Option<Text>) {
    let mut speller = Speller { table, named: BTreeMap::new(), hiding: HashSet::new() };
    speller.named.extend(members.iter().map(|&member| (member.name.clone(), member)));
    let mut procedures = members.to_vec();
    let mut seen = HashSet::new();
    while let Some(procedure) = procedures.pop() {
        let dummies = procedure.dummies.items().iter().filter_map(|dummy| table.get(dummy));
        for dummy in dummies.filter(|dummy| seen.insert(dummy.number)) {
            speller.hiding.insert(&dummy.name);
            procedures.push(dummy);
        }
    }
    let mut text = Text::default();
    let is_spelt = members.iter().all(|member| speller.declare(member, &mut text).is_some());
    (speller, is_spelt.then_some(text))
}

/// How deep a type holds others, which must be defined before it.
fn depth(table: &Table, ty: &Symbol, most: usize) -> usize {
    let is_held = |attributes: &super::lists::Item| {
        !["POINTER", "ALLOCATABLE", "PROC_POINTER"].iter().any(|word| attributes.has(word))
    };
    let held = ty
        .all_components()
        .filter(|each| most > 0 && each.data.ty[0].text() == "DERIVED" && is_held(each.data.attributes));
    let held: BTreeMap<_, _> =
        held.filter_map(|each| table.get(&each.data.ty[1])).map(|inner| (inner.number, inner)).collect();
    held.values().map(|inner| 1 + depth(table, inner, most - 1)).max().unwrap_or(0)
}

fn piece<'a>(file: &str, table: &'a Table<'a>, mut symbols: Vec<&'a Symbol<'a>>) -> Piece {
    let count = symbols.len();
    symbols.sort_by_cached_key(|symbol| {
        (symbol.flavour() != "DERIVED", depth(table, symbol, count.min(12) - 1))
    });
    let members: Vec<_> = symbols.iter().map(|symbol| Origin::of(symbol, file)).collect();
    let (speller, text) = spell(table, &symbols);
    let (mut uses, mut needs) = (String::new(), Vec::new());
    for (name, symbol) in speller.named {
        let needed = Origin::of(symbol, file);
        if !members.contains(&needed) {
            let rename = if name == needed.name { String::new() } else { format!("{name} => ") };
            let null = if needed.module == "iso_c_binding" { ", c_null_ptr, c_null_funptr" } else { "" };
            uses += &format!("use {}, only: {rename}{}{null}\n", needed.key(), needed.name);
            needs.push(needed);
        }
    }
    let text = text.map(|Text { specification, procedures }| {
        let contains = if procedures.is_empty() { "" } else { "contains\n" };
        format!("module {}\n{uses}{specification}{contains}{procedures}end module\n", members[0].module)
    });
    let (mut private, mut bound, mut unchecked) = (Vec::new(), Vec::new(), Vec::new());
    for symbol in symbols {
        let hidden = symbol.declared_components().filter(|component| component.is_private);
        private.extend(hidden.map(|component| (symbol.name.clone(), component.name.to_owned())));
        let has_bindings =
            symbol.flavour() == "DERIVED" && symbol.procedures.from(1).iter().any(|list| !list.is_empty());
        bound.extend(has_bindings.then(|| symbol.name.clone()));
        let dummies = symbol.dummies.items().iter().filter_map(|dummy| table.get(dummy));
        let loose = dummies.filter(|dummy| dummy.data.attributes[5].number() & UNCHECKED != 0);
        unchecked.extend(loose.map(|dummy| (symbol.name.clone(), dummy.name.clone())));
    }
    Piece { members, needs, text, private, bound, unchecked }
}
