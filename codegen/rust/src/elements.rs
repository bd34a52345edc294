//! The elements and the methods of allocatables, pointers and assumed-shape dummies, once [`dopes`](super::dopes) has
//! given those types.

use oxyc_ir::{Arg, Component, Dim, Expr, Place, RuntimeFn, Type, build};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::dopes::methods::{self, Element, root};
use super::function::Function;

impl Function<'_, '_> {
    /// Whether it is a Rust place, and not something with `get` and `set`.
    pub fn is_plain(&self, place: &Place) -> bool {
        !self.is_shared(place.var)
            || self.unit.vars[place.var].ty.is_record()
            || methods::element(place).is_some()
    }

    /// A struct or a dope, or what dereferences to it.
    pub fn receiver(&mut self, place: &Place) -> TokenStream {
        let (name, var) = (self.names[place.var].clone(), &self.unit.vars[place.var]);
        match () {
            () if place.has_component() || methods::element(place).is_some() => self.target(place),
            () if var.is_indirect() || place.is_whole() => self.start(place),
            () => {
                let subscripts = self.subscripts(place);
                quote!(#name[#subscripts])
            }
        }
    }

    fn tuple(&mut self, values: &[Expr]) -> TokenStream {
        let one = |value: &Expr| match methods::ordinal(value).map(|count| self.index(count)) {
            Some(count) => quote!(Nth(#count)),
            None => self.index(value),
        };
        let each: Vec<_> = values.iter().map(one).collect();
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
            let (dope, subscripts) = (self.receiver(element.dope), self.choice(&element));
            quote!(#dope[#subscripts])
        } else if place.has_component() {
            self.receiver(element.dope)
        } else {
            let dope = self.held(element.dope);
            quote!((*#dope))
        };
        Some(self.components(outer, place, false))
    }

    /// Whether the characters from 1 to `last` are all of one of a dope's strings.
    pub fn is_all(&self, string: &Place, last: &Expr) -> bool {
        let Some(Element { dope, .. }) = methods::element(string).filter(|_| !string.has_component()) else {
            return false;
        };
        let stored = build::max(methods::value(Type::LONG, &methods::LENGTH, dope), Expr::long(0));
        match self.shared.records.types.dope(self.type_of(dope)).and_then(|own| own.length) {
            Some(length) => last.as_int() == Some(length as i64),
            None => *last == stored || *last == build::max(stored, Expr::long(0)),
        }
    }

    /// The position of one of a dope's elements, as a `Shared` or a `Text`.
    pub fn element_position(&mut self, place: &Place) -> Option<TokenStream> {
        let element = methods::element(place)?;
        Some(self.ahead_of_borrows(place.subscripts(), |this| {
            let (dope, subscripts) = (this.receiver(element.dope), this.choice(&element));
            if this.unit.vars[place.var].ty == Type::Char {
                quote!(#dope.text(#subscripts))
            } else {
                quote!(#dope.at(#subscripts))
            }
        }))
    }

    /// A struct, given the value of each field.
    pub fn structure(&mut self, ty: Type, values: &[Arg]) -> TokenStream {
        let Type::Record(record) = ty else { unreachable!("only a record has fields") };
        let components = &self.shared.program.records[record.id].components;
        let field = |(id, value): (_, &Arg)| {
            let Arg::Value(value) = value else { unreachable!("a field is given a value") };
            let (value, name) = (self.stored(value, false), self.shared.records.field(record.id, id));
            quote!(#name: #value)
        };
        let fields: Vec<_> = components.keys().zip(values).map(field).collect();
        let (name, is_padded) = (
            self.shared.records.element(ty),
            components.values().map(Component::bytes).sum::<u64>() < ty.bytes(),
        );
        let rest = is_padded.then(|| quote!(..Default::default()));
        quote!((#name { #(#fields,)* #rest }))
    }

    /// `None` for any other function.
    pub fn method_call(&mut self, method: &RuntimeFn, args: &[Arg]) -> Option<TokenStream> {
        let (name, dope) = (format_ident!("{}", methods::name(method)?), args.first()?.place()?);
        if methods::changes(method) {
            self.borrow(root(dope));
        }
        // What leads to it may have a `clone` of its own.
        let is_wrapped = *method == methods::CLONE && (self.is_shared(dope.var) || self.is_alias(dope.var));
        let receiver = if is_wrapped { self.target(dope) } else { self.receiver(dope) };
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
