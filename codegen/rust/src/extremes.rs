//! `big = max(big, x)` in an innermost loop, in a form that vectorises.
//!
//! Stable Rust cannot tell LLVM to disregard NaNs, so the loop compares integers that are ordered as the
//! reals are.

use oxyc_ir::{Do, Intrinsic, Place, Stmt};
use proc_macro2::TokenStream;
use quote::quote;

use super::data::element;
use super::function::Function;
use oxyc_passes::extremes;

/// The method that compares two keys, and the one that makes a key.
fn methods(which: Intrinsic) -> [TokenStream; 2] {
    if which == Intrinsic::Minimum { [quote!(min), quote!(min_key)] } else { [quote!(max), quote!(max_key)] }
}

impl Function<'_, '_> {
    /// The loop that `code` emits, with the conversions before and after it.
    pub fn with_keys(&mut self, counted: &Do, code: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let regions = self.regions.as_ref();
        let mut sought = regions.map_or(Vec::new(), |regions| extremes::sought(self.unit, regions, counted));
        sought.retain(|&(var, _)| !self.is_shared(var));
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for &(var, which) in &sought {
            let (key, [_, to_key]) =
                (self.locals.fresh(&format!("{}_key", self.unit.vars[var].name)), methods(which));
            let (target, ty) = (self.target(&Place::of(var)), element(self.unit.vars[var].ty));
            before.extend(quote!(let mut #key = #target.#to_key();));
            after.extend(quote!(#target = #ty::from_key(#key);));
            self.keys.insert(var, key);
        }
        let code = code(self);
        sought.iter().for_each(|(var, _)| _ = self.keys.remove(var));
        quote!(#before #code #after)
    }

    pub fn extreme_step(&mut self, stmt: &Stmt) -> Option<TokenStream> {
        let (var, which, terms) = extremes::update(stmt)?;
        let (key, [compare, to_key]) = (self.keys.get(&var)?.clone(), methods(which));
        let terms = terms.into_iter().map(|term| self.typed(term));
        Some(quote!(#key = #key #(.#compare(#terms.#to_key()))*;))
    }
}
