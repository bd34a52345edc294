//! The elements and the methods of allocatables, pointers and assumed-shape dummies, once [`dopes`](super::dopes) has
//! given those types.

use oxyc_ir::{Arg, Dim, Expr, Place, RuntimeFn, Type, VarId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::dopes::methods::{self, Element};
use super::function::Function;

/// The variable from which a place is reached, through any dopes.
pub fn root(place: &Place) -> VarId {
    methods::element(place).map_or(place.var, |element| root(element.dope))
}

impl Function<'_, '_> {
    /// Whether it is a Rust place, and not something with `get` and `set`.
    pub fn is_plain(&self, place: &Place) -> bool {
        !self.is_shared(place.var) || methods::element(place).is_some()
    }

    /// A dope, to be indexed or asked. One in shared storage is copied.
    fn dope(&mut self, place: &Place) -> TokenStream {
        if place.is_whole() && self.is_plain(place) { self.start(place) } else { self.held(place) }
    }

    fn tuple(&mut self, values: &[Expr]) -> TokenStream {
        let each: Vec<_> = values.iter().map(|value| self.index(value)).collect();
        quote!((#(#each),*))
    }

    fn choice(&mut self, element: &Element) -> TokenStream {
        let subscripts = self.tuple(element.subscripts);
        if element.is_nth { quote!(Nth(#subscripts)) } else { subscripts }
    }

    /// One of a dope's elements or a part of that, as a Rust place.
    pub fn element(&mut self, place: &Place) -> Option<TokenStream> {
        let element = methods::element(place)?;
        let outer = if !element.subscripts.is_empty() {
            let (dope, subscripts) = (self.dope(element.dope), self.choice(&element));
            quote!(#dope[#subscripts])
        } else if place.has_component() {
            self.dope(element.dope)
        } else {
            let dope = self.held(element.dope);
            quote!((*#dope))
        };
        Some(self.components(outer, place, false))
    }

    /// The position of one of a dope's elements, as a `Shared` or a `Text`.
    pub fn element_position(&mut self, place: &Place) -> Option<TokenStream> {
        let element = methods::element(place)?;
        Some(self.ahead_of_borrows(place.subscripts(), |this| {
            let (dope, subscripts) = (this.dope(element.dope), this.choice(&element));
            if this.unit.vars[place.var].ty == Type::Char {
                quote!(#dope.text())
            } else {
                quote!(#dope.at(#subscripts))
            }
        }))
    }

    /// `None` for any other function.
    pub fn method_call(&mut self, method: &RuntimeFn, args: &[Arg]) -> Option<TokenStream> {
        let (name, dope) = (format_ident!("{}", methods::name(method)?), args.first()?.place()?);
        let receiver = if methods::changes(method) {
            self.borrow(root(dope));
            if dope.is_whole() { self.start(dope) } else { self.target(dope) }
        } else {
            self.dope(dope)
        };
        let argument = |(position, arg): (usize, &Arg)| match arg {
            Arg::Words(bounds) if methods::takes_bounds(method, position) => {
                self.ahead_of_borrows(bounds, |this| {
                    let each: Vec<_> = bounds
                        .chunks(2)
                        .map(|ends| this.extent(&Dim::new(ends[0].clone(), ends[1].clone())))
                        .collect();
                    quote!((#(#each),*))
                })
            }
            Arg::Words(values) => self.tuple(values),
            Arg::Value(value) => self.index(value),
            Arg::Text(oxyc_ir::Text::Literal(bytes)) => {
                let text = String::from_utf8_lossy(bytes);
                quote!(#text)
            }
            _ => unreachable!("no method takes {arg:?}"),
        };
        let args: Vec<_> = args.iter().enumerate().skip(1).map(argument).collect();
        Some(quote!(#receiver.#name(#(#args),*)))
    }
}
