//! Fortran names as Rust identifiers.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

/// Hands out identifiers that differ from one another.
#[derive(Clone, Default)]
pub struct Namer {
    taken: HashSet<String>,
    /// For each stem, a number below which all are taken.
    next: HashMap<String, u32>,
}

impl Namer {
    /// One that never hands out these.
    pub fn without(reserved: &[&str]) -> Namer {
        Namer { taken: reserved.iter().map(|&name| name.to_owned()).collect(), next: HashMap::new() }
    }

    pub fn reserve(&mut self, name: &Ident) {
        self.taken.insert(spelling(name));
    }

    pub fn release(&mut self, name: &Ident) {
        let name = spelling(name);
        self.taken.remove(&name);
        name.rsplit_once('_').and_then(|(stem, _)| self.next.remove(stem));
    }

    /// The name itself if it can be, in lower case. A keyword comes out raw, as in `r#type`.
    pub fn fresh(&mut self, name: &str) -> Ident {
        let safe = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
        let mut stem: String = name.chars().map(safe).collect();
        if !stem.starts_with(|c: char| c.is_ascii_lowercase()) {
            stem.insert(0, 'x');
        }
        // These cannot be raw.
        if matches!(stem.as_str(), "self" | "super" | "crate") {
            stem.push('_');
        }
        let mut name = stem.clone();
        while !self.taken.insert(name.clone()) {
            let number = self.next.entry(stem.clone()).or_insert(2);
            name = format!("{stem}_{number}");
            *number += 1;
        }
        // `syn` knows the keywords, but for the one that came with the 2024 edition.
        match syn::parse_str::<Ident>(&name) {
            Ok(ident) if name != "gen" => ident,
            _ => Ident::new_raw(&name, Span::call_site()),
        }
    }
}

/// Without its `r#`.
pub fn spelling(name: &Ident) -> String {
    name.to_string().trim_start_matches("r#").to_owned()
}

/// The name of a static or constant.
pub fn upper_case(name: &Ident) -> Ident {
    Ident::new(&spelling(name).to_ascii_uppercase(), Span::call_site())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_become_distinct_identifiers() {
        let mut namer = Namer::without(&["rt"]);
        let names = ["type", "gen", "self", "a$b", "a_b", "$", "2d-fft", "rt", "type"];
        let expected = ["r#type", "r#gen", "self_", "a_b", "a_b_2", "x_", "x2d_fft", "rt_2", "type_2"];
        assert_eq!(names.map(|name| namer.fresh(name).to_string()), expected);
    }
}
