//! Record types as structs.

use oxyc_ir::{self as ir, ComponentId, Initial, Meaning, PrimaryMap, RecordId, Type, Var, Varying};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use std::collections::HashSet;

use super::data::{self, number};
use super::dopes::{self, Types};
use super::layout::Layout;
use super::names::{Namer, spelling, upper_case};

/// The names of the structs and of their fields.
pub struct Records {
    names: PrimaryMap<RecordId, (Ident, PrimaryMap<ComponentId, Ident>)>,
    pub types: Types,
}

/// The types and traits that the module of the structs needs.
const TAKEN: &str = "Allocatable AllocatableClass AllocatableClassArray AllocatableScalar Chars Class ClassArray Complex \
    Component ContiguousPointer Default DeferredText DeferredTexts Element F80 F128 Pointer ScalarPointer Self TextPointer \
    TextsPointer";

fn camel_case(name: &str) -> String {
    let words = spelling(&Namer::default().fresh(name));
    words
        .split('_')
        .filter(|word| !word.is_empty())
        .map(|word| word[..1].to_ascii_uppercase() + &word[1..])
        .collect()
}

impl Records {
    pub fn new(records: &ir::Records, types: Types) -> Records {
        let mut taken: HashSet<_> = TAKEN.split_whitespace().map(str::to_owned).collect();
        let names = records.iter().map(|(_, record)| {
            let (stem, mut fields) = (camel_case(&record.name), Namer::default());
            let mut choices = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}{number}")));
            let name = choices.find(|name| taken.insert(name.clone())).expect("there is no end of names");
            (
                format_ident!("{name}"),
                record.components.values().map(|each| fields.fresh(&each.name)).collect(),
            )
        });
        Records { names: names.collect(), types }
    }

    /// What storage of any type holds.
    pub fn element(&self, ty: Type) -> TokenStream {
        let Type::Record(record) = ty else { return data::element(ty) };
        if let Some((name, arguments)) = self.dope(ty) {
            return if arguments.is_empty() { quote!(#name) } else { quote!(#name<#(#arguments),*>) };
        }
        let name = &self.names[record.id].0;
        quote!(records::#name)
    }

    /// The name of one of the runtime's types, and its generic arguments.
    fn dope(&self, ty: Type) -> Option<(Ident, Vec<TokenStream>)> {
        let described = self.types.dope(ty)?;
        let element = (described.varying != Varying::Length).then(|| match described.length.map(number) {
            Some(length) => quote!(Chars<#length>),
            None => self.element(described.ty),
        });
        let rank = (described.rank > 0).then(|| number(described.rank as u64).into_token_stream());
        let arguments = element.into_iter().chain(rank);
        Some((format_ident!("{}", dopes::name(described)), arguments.collect()))
    }

    pub fn zero(&self, ty: Type, typed: bool) -> TokenStream {
        let element = self.element(ty);
        match self.dope(ty) {
            Some((name, arguments)) if typed && !arguments.is_empty() => {
                quote!(#name::<#(#arguments),*>::new())
            }
            Some((name, _)) => quote!(#name::new()),
            None if ty.is_record() => quote!(#element::new()),
            None => data::zero(ty, typed),
        }
    }

    /// An array of one value of a type.
    pub fn repeated(&self, ty: Type, value: TokenStream, count: u64) -> TokenStream {
        let count = number(count);
        if self.types.owns(ty) { quote!([const { #value }; #count]) } else { quote!([#value; #count]) }
    }

    /// The type and the first value of a static variable that [has a literal](data::has_literal), or is all zeros.
    pub fn first_value(&self, var: &Var, initial: &[Initial]) -> (TokenStream, TokenStream) {
        let (element, count) = (self.element(var.ty), data::count(var));
        let value = match var.ty {
            Type::Record(_) if var.is_array() => self.repeated(var.ty, self.zero(var.ty, false), count),
            Type::Record(_) => self.zero(var.ty, false),
            _ => data::literal(var, initial).expect("it has one"),
        };
        let count = number(count);
        (if var.is_array() { quote!([#element; #count]) } else { element }, value)
    }

    pub fn field(&self, record: RecordId, component: ComponentId) -> &Ident {
        &self.names[record].1[component]
    }

    /// The constant by which shared storage finds a component.
    pub fn part(&self, record: RecordId, component: ComponentId) -> TokenStream {
        if self.types.is_dope(record) {
            return quote!(Component::<_, i64>::at(0));
        }
        let (name, constant) = (&self.names[record].0, upper_case(self.field(record, component)));
        quote!(records::#name::#constant)
    }

    pub fn items(&self, records: &ir::Records, layout: &mut Layout) -> TokenStream {
        records
            .iter()
            .filter(|(id, _)| !self.types.is_dope(*id))
            .map(|(id, record)| self.item(id, record, layout))
            .collect()
    }

    fn item(&self, id: RecordId, record: &ir::Record, layout: &mut Layout) -> TokenStream {
        let (mut fields, mut zeros, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        let ends = record.components.values().map(|next| next.offset).skip(1).chain([record.bytes]);
        // Padding is spelt out, so that every byte has a value.
        let padding = |start: u64, end: u64| {
            let (name, bytes) = (format_ident!("_padding_{start}"), number(end - start));
            (start < end).then(|| (quote!(pub #name: [u8; #bytes]), quote!(#name: [0; #bytes])))
        };
        let mut add = |field: Option<(TokenStream, TokenStream)>| {
            if let Some((declared, zero)) = field {
                fields.push(declared);
                zeros.push(zero);
            }
        };
        add(padding(0, record.bytes).filter(|_| record.components.is_empty()));
        for ((own, component), end) in record.components.iter().zip(ends) {
            let (field, element) = (self.field(id, own), self.element(component.ty));
            let array = |inner, extent| {
                let extent = number(extent);
                quote!([#inner; #extent])
            };
            let ty = component.extents().fold(element.clone(), array);
            let zeros = |inner, extent| self.repeated(component.ty, inner, extent);
            let zero = component.extents().fold(self.zero(component.ty, false), zeros);
            add(Some((quote!(pub #field: #ty), quote!(#field: #zero))));
            add(padding(component.offset + component.bytes(), end));
            let (constant, offset) = (upper_case(field), number(component.offset));
            let place =
                match component.extents().next().filter(|_| component.meaning == Meaning::String).map(number)
                {
                    Some(length) => quote!(string(#offset, #length)),
                    None => quote!(at(#offset)),
                };
            parts.push(quote!(pub const #constant: Component<Self, #element> = Component::#place;));
        }
        let (name, blank) = (&self.names[id].0, layout.blank());
        let safety = layout.comment("SAFETY: its fields are elements, and they fill it.");
        let copy = (!self.types.is_owner(id)).then(|| quote!(, Copy));
        quote! {
            #blank
            #[derive(Clone #copy)]
            #[repr(C)]
            pub struct #name { #(#fields),* }
            #blank
            impl #name {
                #(#parts)*
                pub const fn new() -> Self { Self { #(#zeros),* } }
            }
            #blank
            impl Default for #name {
                fn default() -> Self { Self::new() }
            }
            #blank #safety
            unsafe impl Element for #name {}
        }
    }
}
