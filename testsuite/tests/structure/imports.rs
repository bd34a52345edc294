//! Which of a crate's modules import from one another in a circle.
//!
//! A module stands for everything under it, and is compared with the other children of its parent. What the
//! parent itself defines is theirs to share. A name that is only re-exported counts where it is defined.
//! Code under `#[cfg(test)]` does not count.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};

/// The segments of a path. A module is named by its path from the crate's root.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    defines: BTreeSet<String>,
    uses: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    mentions: BTreeSet<Segments>,
}

#[derive(Default)]
pub struct Crate(BTreeMap<Segments, Module>);

fn is_for_tests(attributes: &[syn::Attribute]) -> bool {
    let is_test = |list: &syn::MetaList| list.path.is_ident("cfg") && list.tokens.to_string() == "test";
    attributes.iter().any(|attribute| attribute.meta.require_list().is_ok_and(is_test))
}

fn joined(path: &[String], name: impl ToString) -> Segments {
    [path, &[name.to_string()]].concat()
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &syn::UseTree) {
        let (original, name) = match tree {
            syn::UseTree::Path(path) => return self.add_use(&joined(prefix, &path.ident), &path.tree),
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(prefix, tree));
            }
            syn::UseTree::Glob(_) => {
                self.mentions.insert(prefix.to_vec());
                return self.globs.push(prefix.to_vec());
            }
            syn::UseTree::Name(name) => (&name.ident, None),
            syn::UseTree::Rename(rename) => (&rename.ident, Some(rename.rename.to_string())),
        };
        let path = if original == "self" { prefix.to_vec() } else { joined(prefix, original) };
        self.mentions.insert(path.clone());
        self.uses.insert(name.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }

    /// A macro's arguments are not parsed, so any names with `::` between them are taken for a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens {
            if matches!(&token, TokenTree::Punct(mark) if mark.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                self.mentions.insert(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
        self.mentions.insert(path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        if !is_for_tests(&item.attrs) {
            self.add_use(&[], &item.tree);
        }
    }

    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        if !is_for_tests(&item.attrs) {
            visit::visit_item_fn(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        // What is quoted is another program's code.
        if !call.path.is_ident("quote") {
            self.add_tokens(call.tokens.clone());
        }
    }
}

fn parse(file: &Path) -> Vec<syn::Item> {
    let text = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display())).items
}

impl Crate {
    pub fn read(root: &Path) -> Crate {
        let mut modules = Crate::default();
        modules.add(Vec::new(), root.parent().expect("a file is in a folder"), &parse(root));
        modules
    }

    /// `folder` holds the files of the module's children.
    fn add(&mut self, path: Segments, folder: &Path, items: &[syn::Item]) {
        let mut module = Module::default();
        for item in items {
            let name = match item {
                syn::Item::Mod(child) if is_for_tests(&child.attrs) => continue,
                syn::Item::Mod(child) => {
                    let folder = folder.join(child.ident.to_string());
                    let file = Some(folder.with_extension("rs")).filter(|file| file.exists());
                    let read = || parse(&file.unwrap_or(folder.join("mod.rs")));
                    let items = child.content.clone().map_or_else(read, |(_, items)| items);
                    self.add(joined(&path, &child.ident), &folder, &items);
                    continue;
                }
                syn::Item::Const(syn::ItemConst { ident, .. })
                | syn::Item::Enum(syn::ItemEnum { ident, .. })
                | syn::Item::Static(syn::ItemStatic { ident, .. })
                | syn::Item::Struct(syn::ItemStruct { ident, .. })
                | syn::Item::Trait(syn::ItemTrait { ident, .. })
                | syn::Item::Type(syn::ItemType { ident, .. }) => Some(ident),
                syn::Item::Fn(function) => Some(&function.sig.ident),
                _ => None,
            };
            module.defines.extend(name.map(ToString::to_string));
            module.visit_item(item);
        }
        self.0.insert(path, module);
    }

    /// The module in which a path that `at` writes ends, unless it leads out of the crate. `asked` holds the
    /// imported names that are being followed already, each after its module.
    fn resolve(&self, at: &[String], path: &[String], asked: &[Segments]) -> Option<Segments> {
        let Some((name, rest)) = path.split_first() else { return Some(at.to_vec()) };
        let (module, child) = (&self.0[at], joined(at, name));
        let enter = |inner: &[String]| self.resolve(inner, rest, asked);
        match name.as_str() {
            "crate" => enter(&[]),
            "self" => enter(at),
            "super" => enter(at.split_last()?.1),
            _ if rest.is_empty() && module.defines.contains(name) => Some(at.to_vec()),
            // A name that no item defines is a macro's work.
            _ if self.0.contains_key(&child) => enter(&child).or(Some(child)),
            _ if module.defines.contains(name) => Some(at.to_vec()),
            _ if asked.contains(&child) => None,
            _ => {
                let asked = &[asked, &[child]].concat();
                match module.uses.get(name) {
                    Some(original) => self.resolve(at, &[original, rest].concat(), asked),
                    None => module
                        .globs
                        .iter()
                        .find_map(|glob| self.resolve(&self.resolve(at, glob, asked)?, path, asked)),
                }
            }
        }
    }

    /// For each pair of modules with one parent, the imports that lead from the first to the second.
    fn imports(&self) -> BTreeMap<(Segments, Segments), BTreeSet<String>> {
        let mut imports = BTreeMap::<_, BTreeSet<String>>::new();
        for (from, module) in &self.0 {
            for path in &module.mentions {
                let Some(to) = self.resolve(from, path, &[]) else { continue };
                if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    let example = format!("{} names {}", from.join("::"), path.join("::"));
                    imports
                        .entry((from[..=fork].to_vec(), to[..=fork].to_vec()))
                        .or_default()
                        .insert(example);
                }
            }
        }
        imports
    }

    /// A line for each step from one module to another that lies on a circle.
    pub fn circles(&self) -> Vec<String> {
        let imports = self.imports();
        let reaches = |start: &Segments, goal: &Segments| {
            let (mut seen, mut left) = (BTreeSet::new(), vec![start]);
            while let Some(at) = left.pop() {
                left.extend(
                    imports.keys().filter(|step| step.0 == *at && seen.insert(&step.1)).map(|step| &step.1),
                );
            }
            seen.contains(goal)
        };
        let describe = |((from, to), examples): (&(Segments, Segments), &BTreeSet<String>)| {
            let examples: Vec<_> = examples.iter().take(3).cloned().collect();
            format!("{} -> {} ({})", from.join("::"), to.join("::"), examples.join("; "))
        };
        imports.iter().filter(|((from, to), _)| reaches(to, from)).map(describe).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn circles(source: &str) -> Vec<String> {
        let mut modules = Crate::default();
        modules.add(Vec::new(), Path::new(""), &syn::parse_file(source).unwrap().items);
        modules.circles().iter().map(|line| line.split(" (").next().unwrap().to_owned()).collect()
    }

    #[test]
    fn a_circle_is_found_however_it_is_written() {
        for back in [
            "use crate::a::A;",
            "use super::{a::{self}};",
            "use crate::Renamed;",
            "use crate::*; fn f(_: Renamed) {}",
            "fn f() { let _: Vec<super::a::A>; }",
            "fn f() { println!(\"{:?}\", crate::a::A); }",
            "mod deep { use crate::a::*; }",
        ] {
            let source = format!(
                "pub use a::A as Renamed; mod a {{ pub struct A(crate::b::B); }} mod b {{ pub struct B; {back} }}"
            );
            assert_eq!(circles(&source), ["a -> b", "b -> a"], "{back}");
        }
    }

    #[test]
    fn only_the_steps_on_a_circle_are_told() {
        let source =
            "mod m { mod a { use super::b; } mod b { use super::{c, d}; } mod c { use super::a; } mod d {} }";
        assert_eq!(circles(source), ["m::a -> m::b", "m::b -> m::c", "m::c -> m::a"]);
    }

    #[test]
    fn a_parent_and_tests_make_no_circle() {
        let source = "struct Shared(a::A);
            mod a { use super::{Shared, b}; pub struct A; }
            mod b { use super::Shared; #[cfg(test)] mod tests { use crate::a::A; } }";
        assert_eq!(circles(source), [""; 0]);
    }
}
