//! The modules `procedures` and `foreign`: how other code calls the program's routines, and how it is declared.

use std::collections::HashMap;

use oxyc_ir::{Storage, Type, UnitId, UnitKind, Var};
use oxyc_passes::convention::{self, Word, formals};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::boundary::{c_result, is_x87};
use super::data::{element, number};
use super::emitter::Emitter;
use super::layout::Layout;
use super::names::{Namer, spelling, upper_case};

impl Emitter<'_> {
    /// The constants by which the program's routines are passed as arguments.
    pub fn procedure_items(&self, layout: &mut Layout) -> TokenStream {
        let mut items = TokenStream::new();
        for &id in &self.boundary.procedures {
            let unit = &self.program.units[id];
            let args = formals(unit).into_iter().zip(0..).map(|(formal, index)| {
                let (var, index) = (&unit.vars[formal], number(index));
                match var.storage {
                    Storage::Procedure => quote!(arguments.procedure(#index)),
                    Storage::Value if self.sharing.is_bool(self.program, id, formal) => {
                        quote!(arguments.value::<i32>(#index) != 0)
                    }
                    Storage::Value => quote!(arguments.value(#index)),
                    _ if var.ty == Type::Char => quote!(arguments.text(#index)),
                    _ => quote!(arguments.data(#index)),
                }
            });
            let (function, name) = (self.path(id, None), &self.functions[id]);
            let (outcome, constant) = (self.outcome(id, quote!(#function(#(#args),*))), upper_case(name));
            let entry = entry_name(name);
            let entry = self.has_entry(id).then(|| quote!(.with_entry(foreign::entries::#entry as _)));
            let blank = layout.blank();
            items.extend(
                quote!(#blank pub const #constant: Procedure = Procedure::new(|arguments| #outcome) #entry;),
            );
        }
        items
    }

    fn has_entry(&self, id: UnitId) -> bool {
        let unit = &self.program.units[id];
        let meets_foreign_code = || {
            self.boundary.calls_foreign_code()
                || self.boundary.hands_out_addresses()
                || self.program.units.values().any(|unit| unit.exported)
        };
        unit.kind != UnitKind::BlockData
            && (unit.exported || (self.sharing.calls.passed[id] && meets_foreign_code()))
    }

    /// The foreign routines that the program calls, and the entries by which they call it.
    pub fn foreign_items(&self, layout: &mut Layout) -> TokenStream {
        let blank = layout.blank();
        let declarations = self.boundary.foreign.iter().map(|((symbol, words, result), name)| {
            let params = words.iter().map(|word| word.spelling()).map(|ty| quote!(_: #ty));
            let (symbol, returns) = (self.program.symbol(symbol), c_result(*result));
            quote!(#[link_name = #symbol] pub fn #name(#(#params),*) #returns;)
        });
        let mut items = TokenStream::new();
        if self.boundary.calls_foreign_code() {
            items.extend(quote!(#blank unsafe extern "C" { #(#declarations)* }));
        }
        for function in self.boundary.foreign_procedures.values() {
            let constant = upper_case(function);
            items.extend(quote!(#blank pub const #constant: Procedure = unsafe { Procedure::foreign(Some(#function)) };));
        }
        for ((words, result), name) in &self.boundary.callers {
            let (types, returns): (Vec<_>, _) =
                (words.iter().map(|word| word.spelling()).collect(), c_result(*result));
            let args: Vec<_> = (1..=words.len()).map(|number| format_ident!("word_{number}")).collect();
            items.extend(quote! {
                #blank
                #[inline(always)]
                pub unsafe fn #name(address: i64 #(, #args: #types)*) #returns {
                    type Procedure = unsafe extern "C" fn(#(#types),*) #returns;
                    unsafe { std::mem::transmute::<i64, Procedure>(address)(#(#args),*) }
                }
            });
        }
        let entries: Vec<_> =
            self.program.units.keys().filter(|&id| self.has_entry(id)).map(|id| self.entry(id)).collect();
        if !entries.is_empty() {
            let comment = layout.comment("The program's routines as gfortran's objects and C call them.");
            items.extend(quote!(#blank #comment pub mod entries { use crate::*; #(#blank #entries)* }));
        }
        items
    }

    fn entry(&self, id: UnitId) -> TokenStream {
        let unit = &self.program.units[id];
        let (mut namer, mut names, mut lengths) = (Namer::default(), HashMap::new(), HashMap::new());
        let parameter = |word| match word {
            Word::Own(formal) => {
                let var: &Var = &unit.vars[formal];
                let name = names.entry(formal).or_insert(namer.fresh(&var.name));
                if var.storage == Storage::Procedure {
                    quote!(#name: Option<Entry>)
                } else if var.storage == Storage::Value {
                    let ty = element(var.ty);
                    quote!(#name: #ty)
                } else {
                    quote!(#name: *mut u8)
                }
            }
            Word::Length(formal) => {
                let name = lengths
                    .entry(formal)
                    .or_insert(namer.fresh(&format!("{}_length", unit.vars[formal].name)));
                quote!(#name: i64)
            }
        };
        let params: Vec<_> = convention::parameters(unit).into_iter().map(parameter).collect();
        let args = formals(unit).into_iter().map(|formal| {
            let name = &names[&formal];
            match (&unit.vars[formal].storage, lengths.get(&formal)) {
                (Storage::Procedure, Some(length)) => quote!(Procedure::foreign(#name).with_length(#length)),
                (Storage::Procedure, None) => quote!(Procedure::foreign(#name)),
                (Storage::Value, _) if self.sharing.is_bool(self.program, id, formal) => quote!(#name != 0),
                (Storage::Value, _) => quote!(#name),
                (_, Some(length)) => quote!(Text::new(Shared::foreign(#name), #length)),
                (_, None) => quote!(Shared::foreign(#name)),
            }
        });
        let (function, name) = (self.path(id, None), entry_name(&self.functions[id]));
        let symbol = self.program.unit_symbol(unit);
        let exported = unit.exported.then(|| quote!(#[unsafe(export_name = #symbol)]));
        let (result, stored) = (self.result_type(id), self.returns_bool(id).then(|| quote!(.into())));
        let (returns, mut call) = (c_result(result), quote!(#function(#(#args),*) #stored));
        if result.is_some_and(is_x87) {
            call = quote!(to_x87(#call));
        }
        quote! {
            #exported
            pub unsafe extern "C" fn #name(#(#params),*) #returns { unsafe { #call } }
        }
    }
}

fn entry_name(function: &Ident) -> Ident {
    format_ident!("{}_", spelling(function))
}
