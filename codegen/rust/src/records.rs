//! Record types as structs.

use std::collections::HashMap;

use oxyc_ir::{self as ir, ComponentId, PrimaryMap, RecordId, Type};
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::data::{self, number};
use super::dopes::Described;
use super::layout::Layout;
use super::names::{Namer, spelling, upper_case};

/// The names of the structs and of their fields.
pub struct Records {
    names: PrimaryMap<RecordId, (Ident, PrimaryMap<ComponentId, Ident>)>,
    /// The records that stand for types of the runtime.
    dopes: HashMap<RecordId, Described>,
}

impl Records {
    pub fn new(records: &ir::Records, dopes: HashMap<RecordId, Described>) -> Records {
        // Their module needs the runtime's types of these names.
        let mut structs = Namer::without(&[
            "allocatable",
            "class",
            "complex",
            "component",
            "default",
            "element",
            "pointer",
            "section",
        ]);
        let names = records.iter().map(|(_, record)| {
            let (mut name, mut fields) = (spelling(&structs.fresh(&record.name)), Namer::default());
            name[..1].make_ascii_uppercase();
            (
                format_ident!("{name}"),
                record.components.values().map(|each| fields.fresh(&each.name)).collect(),
            )
        });
        Records { names: names.collect(), dopes }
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
        let Type::Record(record) = ty else { return None };
        let described = self.dopes.get(&record.id)?;
        let element = (described.more != 1).then(|| self.element(described.element));
        let rank = (described.rank > 0).then(|| number(described.rank as u64).into_token_stream());
        let arguments = element.into_iter().chain(rank);
        Some((format_ident!("{}", described.name()), arguments.collect()))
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

    pub fn field(&self, record: RecordId, component: ComponentId) -> &Ident {
        &self.names[record].1[component]
    }

    /// The constant by which shared storage finds a component.
    pub fn part(&self, record: RecordId, component: ComponentId) -> TokenStream {
        let (name, constant) = (&self.names[record].0, upper_case(self.field(record, component)));
        quote!(records::#name::#constant)
    }

    pub fn items(&self, records: &ir::Records, layout: &mut Layout) -> TokenStream {
        records
            .iter()
            .filter(|(id, _)| !self.dopes.contains_key(id))
            .map(|(id, record)| self.item(id, record, layout))
            .collect()
    }

    fn item(&self, id: RecordId, record: &ir::Record, layout: &mut Layout) -> TokenStream {
        let (mut fields, mut zeros, mut parts) = (Vec::new(), Vec::new(), Vec::new());
        let ends = record.components.values().map(|next| next.offset).skip(1).chain([record.bytes]);
        // Padding is spelt out, so that every byte has a value.
        let padding = |start: u64, end: u64| {
            let (name, bytes) = (format_ident!("_padding_{start}"), number(end - start));
            (start < end).then(|| (quote!(#name: [u8; #bytes]), quote!(#name: [0; #bytes])))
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
            let [ty, zero] = [element.clone(), self.zero(component.ty, false)]
                .map(|inner| component.extents().fold(inner, array));
            add(Some((quote!(pub #field: #ty), quote!(#field: #zero))));
            add(padding(component.offset + component.bytes(), end));
            let (constant, offset) = (upper_case(field), number(component.offset));
            parts.push(quote!(pub const #constant: Component<Self, #element> = Component::at(#offset);));
        }
        let (name, blank) = (&self.names[id].0, layout.blank());
        let safety = layout.comment("SAFETY: its fields are elements, and they fill it.");
        quote! {
            #blank
            #[derive(Clone, Copy)]
            #[allow(non_camel_case_types)]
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
