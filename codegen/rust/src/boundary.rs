//! What the program calls or passes outside itself, and `rt`, its module of wrappers for the runtime.

use std::collections::{BTreeMap, BTreeSet};

use oxyc_ir::{Effect, Intent, Param, RuntimeFn, Type, UnitId, library};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::data::{element, is_logical};
use super::layout::Layout;
use super::names::{Namer, upper_case};
use oxyc_passes::checks::traps;

/// The type of a foreign routine's parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CType {
    Address,
    Value(Type),
}

impl CType {
    pub fn spelling(self) -> TokenStream {
        match self {
            CType::Address => quote!(*mut u8),
            CType::Value(ty) => element(ty),
        }
    }
}

/// Whether C returns it on the x87 stack, which Rust's signatures cannot say.
pub fn is_x87(ty: Type) -> bool {
    ty.part() == Type::Real(10)
}

/// The end of a foreign function's signature.
pub fn c_result(ty: Option<Type>) -> Option<TokenStream> {
    ty.filter(|&ty| !is_x87(ty)).map(element).map(|ty| quote!(-> #ty))
}

/// A call of a function with that signature, as its value.
pub fn c_call(call: TokenStream, result: Option<Type>) -> TokenStream {
    match result.filter(|&ty| is_x87(ty)).map(element) {
        Some(ty) => quote!((unsafe { #call; from_x87::<#ty>() })),
        None => quote!((unsafe { #call })),
    }
}

/// What the program has called or passed so far.
#[derive(Default)]
pub struct Boundary {
    runtime: BTreeMap<&'static str, &'static RuntimeFn>,
    run_givers: BTreeMap<&'static str, &'static RuntimeFn>,
    constants: BTreeMap<&'static str, i64>,
    /// A foreign routine is declared once for each way in which it is called.
    pub foreign: BTreeMap<(String, Vec<CType>, Option<Type>), Ident>,
    /// So is a function that calls the procedure at an address.
    pub callers: BTreeMap<(Vec<CType>, Option<Type>), Ident>,
    foreign_names: Namer,
    pub foreign_procedures: BTreeMap<String, Ident>,
    pub procedures: BTreeSet<UnitId>,
}

impl Boundary {
    pub fn runtime(&mut self, function: &'static RuntimeFn) -> TokenStream {
        self.runtime.insert(function.name, function);
        let name = Namer::default().fresh(function.name);
        quote!(rt::#name)
    }

    /// The form of a function that returns a run of iterations.
    pub fn run_giver(&mut self, function: &'static RuntimeFn) -> TokenStream {
        self.runtime(function);
        self.run_givers.insert(function.name, function);
        let name = run_name(function);
        quote!(rt::#name)
    }

    pub fn constant(&mut self, (name, value): (&'static str, i64)) -> TokenStream {
        self.constants.insert(name, value);
        let name = format_ident!("{name}");
        quote!(rt::#name)
    }

    pub fn foreign(&mut self, name: &str, words: Vec<CType>, result: Option<Type>) -> TokenStream {
        let name = self
            .foreign
            .entry((name.to_owned(), words, result))
            .or_insert_with(|| self.foreign_names.fresh(name));
        quote!(foreign::#name)
    }

    pub fn caller(&mut self, words: Vec<CType>, result: Option<Type>) -> TokenStream {
        let name = self.callers.entry((words, result)).or_insert_with(|| self.foreign_names.fresh("call_at"));
        quote!(foreign::#name)
    }

    pub fn foreign_procedure(&mut self, name: &str) -> TokenStream {
        self.foreign(name, Vec::new(), None);
        let function = &self.foreign[&(name.to_owned(), Vec::new(), None)];
        self.foreign_procedures.insert(name.to_owned(), function.clone());
        let constant = upper_case(function);
        quote!(foreign::#constant)
    }

    pub fn procedure(&mut self, unit: UnitId, function: &Ident) -> TokenStream {
        self.procedures.insert(unit);
        let constant = upper_case(function);
        quote!(procedures::#constant)
    }

    pub fn calls_foreign_code(&self) -> bool {
        !self.foreign.is_empty()
    }

    pub fn hands_out_addresses(&self) -> bool {
        [&library::LOC, &library::SIGNAL_PROCEDURE]
            .iter()
            .any(|function| self.runtime.contains_key(function.name))
    }

    /// The constants, and a safe function for each of the runtime's that is called.
    pub fn runtime_items(&self, layout: &mut Layout, has_traps: bool) -> TokenStream {
        let mut items = if self.constants.is_empty() { TokenStream::new() } else { layout.blank() };
        for (name, &value) in &self.constants {
            let (name, value) = (format_ident!("{name}"), proc_macro2::Literal::i64_unsuffixed(value));
            items.extend(quote!(pub const #name: i64 = #value;));
        }
        items.extend(
            self.runtime.values().flat_map(|function| [layout.blank(), runtime_wrapper(function, has_traps)]),
        );
        items.extend(self.run_givers.values().flat_map(|function| [layout.blank(), run_wrapper(function)]));
        items
    }
}

fn parameters(function: &RuntimeFn) -> (Vec<Ident>, Vec<TokenStream>) {
    let mut namer = Namer::default();
    let types = function.params.iter().map(|param| match *param {
        Param::Value(ty) if is_logical(ty) => {
            let bits = element(ty);
            quote!(impl Into<#bits>)
        }
        Param::Value(ty) => element(ty),
        Param::Address(Intent::In) => quote!(impl Readable),
        Param::Address(_) => quote!(impl Writable),
        Param::Text(Intent::In) => quote!(impl Characters),
        Param::Text(_) => quote!(Text),
        Param::Words => quote!(&[i64]),
    });
    (function.names.iter().map(|name| namer.fresh(name)).collect(), types.collect())
}

/// `executor_next` as `executor_run`, which returns the run in place of storing it.
fn run_name(function: &RuntimeFn) -> Ident {
    format_ident!("{}_run", function.name.trim_end_matches("_next"))
}

fn run_wrapper(function: &RuntimeFn) -> TokenStream {
    let (mut names, mut types) = parameters(function);
    names.truncate(names.len() - 3);
    types.truncate(names.len());
    let (name, inner) = (run_name(function), format_ident!("{}", function.name));
    let call = quote!(#inner(#(#names,)* &mut first, &mut last, &mut step));
    let (returns, body) = match function.result {
        Some(_) => (quote!(Option<(i64, i64, i64)>), quote!(#call.then_some((first, last, step)))),
        None => (quote!((i64, i64, i64)), quote!(#call; (first, last, step))),
    };
    quote! {
        #[inline]
        pub fn #name(#(#names: #types),*) -> #returns { let (mut first, mut last, mut step) = (0, 0, 0); #body }
    }
}

fn runtime_wrapper(function: &RuntimeFn, has_traps: bool) -> TokenStream {
    let ((names, types), mut setup, mut args) = (parameters(function), Vec::new(), Vec::new());
    for (param, name) in function.params.iter().zip(&names) {
        match param {
            Param::Value(ty) if is_logical(*ty) => args.push(quote!(#name.into())),
            Param::Value(_) => args.push(quote!(#name)),
            Param::Address(_) => args.push(quote!(#name.address())),
            Param::Text(_) => {
                setup.push(quote!(let #name = #name.extent();));
                args.extend([quote!(#name.0), quote!(#name.1)]);
            }
            Param::Words => args.extend([quote!(#name.as_ptr()), quote!(#name.len())]),
        }
    }
    let (name, symbol) = (Namer::default().fresh(function.name), format_ident!("oxy_{}", function.name));
    let mut call = quote!(abi::#symbol(#(#args as _),*));
    if has_traps && traps::resumes(function) {
        call = quote!(({ abi::oxy_suspend_traps(); let result = #call; abi::oxy_resume_traps(); result }));
    } else if has_traps && traps::suspends(function) {
        call = quote!(({ abi::oxy_suspend_traps(); #call }));
    }
    let (returns, body) = match function.result {
        _ if function.effect == Effect::Stop => (quote!(-> !), quote!(unsafe { #call; } unreachable!())),
        None => (quote!(), quote!(unsafe { #call })),
        Some(ty) if is_logical(ty) => (quote!(-> bool), quote!(unsafe { #call as i64 != 0 })),
        Some(ty) => {
            let ty = element(ty);
            (quote!(-> #ty), quote!(unsafe { #call as _ }))
        }
    };
    let tracks = (!setup.is_empty()).then(|| quote!(#[track_caller]));
    quote!(#[inline] #tracks pub fn #name(#(#names: #types),*) #returns { #(#setup)* #body })
}
