//! Types, constants and static storage.

use oxyc_ir::{Const, Datum, Float, Initial, Type, Var};
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::layout::Layout;
use super::names::spelling;

/// The most elements that are written out one by one.
const LISTED: u64 = 4096;
/// Zeroed storage from this size up is left to the linker, since `rustc` would build every byte.
const LARGE_BYTES: u64 = 1 << 20;

/// A local array of more bytes goes on the heap.
pub const STACK_BYTES: u64 = 1 << 16;

/// What storage holds, of a type that is no record. A logical is an integer there.
pub fn element(ty: Type) -> TokenStream {
    match ty {
        Type::Complex(kind) => {
            let part = element(Type::Real(kind));
            quote!(Complex<#part>)
        }
        _ => Ident::new(&suffix(ty), Span::call_site()).into_token_stream(),
    }
}

pub fn is_logical(ty: Type) -> bool {
    matches!(ty, Type::Logical(_))
}

fn suffix(ty: Type) -> String {
    match ty {
        Type::Int(kind) | Type::Logical(kind) => format!("i{}", 8 * kind),
        Type::Real(kind @ 10..) | Type::Complex(kind @ 10..) => format!("F{}", 8 * kind),
        Type::Real(kind) | Type::Complex(kind) => format!("f{}", 8 * kind),
        Type::Char => "u8".to_owned(),
        Type::Record(_) => unreachable!("a record has a name of its own"),
    }
}

pub fn number(value: u64) -> Literal {
    Literal::u64_unsuffixed(value)
}

/// A constant as storage holds it. Unless `typed`, the context must give its type.
pub fn constant(ty: Type, value: Const, typed: bool) -> TokenStream {
    let literal = |negative: bool, digits: String| {
        let text = if typed { format!("{digits}_{}", suffix(ty)) } else { digits };
        let literal: TokenStream = text.parse().expect("digits are a token");
        if negative { quote!((-#literal)) } else { literal }
    };
    let real = |real @ Float(value): Float| {
        let name = format_ident!("{}", suffix(ty));
        if real == Float::SIGNALLING_NAN {
            let bits = number(real.bits(if suffix(ty) == "f32" { 4 } else { 8 }));
            return quote!(#name::from_bits(#bits));
        }
        let size = value.abs();
        let special = if size.is_nan() { quote!(#name::NAN) } else { quote!(#name::INFINITY) };
        match () {
            () if !size.is_finite() && value.is_sign_negative() => quote!((-#special)),
            () if !size.is_finite() => special,
            () if suffix(ty) == "f32" => literal(value.is_sign_negative(), format!("{:?}", size as f32)),
            () => literal(value.is_sign_negative(), format!("{size:?}")),
        }
    };
    match value {
        Const::Int(value) => {
            let unused = 64 - 8 * ty.bytes();
            let value = value << unused >> unused;
            literal(value < 0, value.unsigned_abs().to_string())
        }
        Const::Logical(value) => literal(false, u8::from(value).to_string()),
        Const::Real(value) => real(value),
        Const::WideReal(value) => {
            let name = element(ty);
            if let Some(double) = value.as_double() {
                let double = constant(Type::Real(8), Const::Real(Float(double)), false);
                return quote!(#name::new(#double));
            }
            let bits: TokenStream =
                format!("{:#x}", value.bits(ty.kind())).parse().expect("digits are a token");
            quote!(#name::from_bits(#bits))
        }
        Const::Complex(..) | Const::WideComplex(..) => {
            let parts = value.parts().into_iter().flatten().map(|part| constant(ty.part(), part, typed));
            quote!(Complex::new(#(#parts),*))
        }
    }
}

pub fn zero(ty: Type, typed: bool) -> TokenStream {
    constant(ty, Const::whole(ty, 0), typed)
}

pub fn is_zero(initial: &[Initial]) -> bool {
    initial.iter().all(|run| match &run.value {
        Datum::Number(ty, value) => *value == Const::whole(*ty, 0),
        Datum::Bytes(bytes) => bytes.iter().all(|&byte| byte == 0),
    })
}

/// The number of elements of a variable of constant shape.
pub fn count(var: &Var) -> u64 {
    var.dims.iter().map(|dim| dim.extent().expect("the shape is constant")).product()
}

/// Whether the first value of a static variable can be written as a value of its type.
pub fn has_literal(var: &Var, initial: &[Initial]) -> bool {
    if var.ty.is_record() {
        initial.is_empty() && var.ty.bytes() < LARGE_BYTES
    } else {
        literal(var, initial).is_some()
    }
}

/// That value, of a variable that is no record.
pub fn literal(var: &Var, initial: &[Initial]) -> Option<TokenStream> {
    let (size, count) = (var.ty.bytes(), count(var));
    let mut values = vec![Const::whole(var.ty, 0); if count <= LISTED { count as usize } else { 1 }];
    for run in initial.iter().filter(|_| !is_zero(initial)) {
        let first = run.offset / size;
        match run.value {
            Datum::Number(ty, value)
                if ty == var.ty && run.offset % size == 0 && first + run.count <= count =>
            {
                match count {
                    _ if run.count == count => values.fill(value),
                    ..=LISTED => values[first as usize..][..run.count as usize].fill(value),
                    _ => return None,
                }
            }
            _ => return None,
        }
    }
    let uniform = values.len() > 3 || count > LISTED;
    let uniform = uniform && values.iter().all(|value| *value == values[0]);
    let mut values = values.into_iter().map(|value| constant(var.ty, value, false));
    let count = number(count);
    match () {
        () if !var.is_array() => values.next(),
        () if uniform => values.next().map(|value| quote!([#value; #count])),
        () => Some(quote!([#(#values),*])),
    }
}

/// A symbol for the linker, and whether other objects are to find the storage by it.
pub struct LinkName {
    pub name: String,
    pub linked: bool,
}

fn zeroed(layout: &mut Layout, public: bool, name: &Ident, ty: &str, symbol: &LinkName) -> TokenStream {
    let (name, public) = (spelling(name), if public { "pub " } else { "" });
    layout.line(format!("zeroed!({public}static {name}: {ty} = {:?});", symbol.name))
}

/// Such storage is declared through the assembler, which cannot be done inside a function.
pub fn is_large_and_zero(bytes: u64, initial: &[Initial]) -> bool {
    bytes >= LARGE_BYTES && is_zero(initial)
}

/// The storage of an ordinary static variable, given its type and its first value.
pub fn saved(
    layout: &mut Layout,
    name: &Ident,
    var: &Var,
    initial: &[Initial],
    symbol: &LinkName,
    (ty, value): (TokenStream, TokenStream),
) -> TokenStream {
    if is_large_and_zero(count(var) * var.ty.bytes(), initial) {
        let ty = ty.to_string().replace(' ', "").replace(';', "; ");
        return zeroed(layout, false, name, &format!("Saved<{ty}>"), symbol);
    }
    quote!(static #name: Saved<#ty> = Saved::new(#value);)
}

/// Initial values, as a slice of `Data`.
pub fn runs(initial: &[Initial]) -> TokenStream {
    let mut runs = Vec::new();
    for Initial { offset, count, value } in initial {
        let bytes_of = |ty, value| {
            let value = constant(ty, value, true);
            quote!(#value.to_ne_bytes())
        };
        let value = match *value {
            Datum::Bytes(ref bytes) => Literal::byte_string(bytes).into_token_stream(),
            Datum::Number(ty, value) if let Some(parts) = value.parts() => {
                let parts = parts.map(|part| bytes_of(ty.part(), part));
                quote!([#(#parts),*].as_flattened())
            }
            Datum::Number(ty, value) => {
                let bytes = bytes_of(ty, value);
                quote!(&#bytes)
            }
        };
        let (offset, count) = (number(*offset), number(*count));
        runs.push(quote!(Data(#offset, #count, #value)));
    }
    quote!(&[#(#runs),*])
}

/// Shared static storage.
pub fn area(
    layout: &mut Layout,
    public: bool,
    name: &Ident,
    bytes: u64,
    initial: &[Initial],
    symbol: &LinkName,
) -> TokenStream {
    if is_large_and_zero(bytes, initial) || (symbol.linked && initial.is_empty()) {
        // Another object may define it, with no padding.
        let alignment = if symbol.linked { ", u8" } else { "" };
        return zeroed(layout, public, name, &format!("Area<{}{alignment}>", bytes.max(1)), symbol);
    }
    let exported =
        symbol.linked.then_some(&symbol.name).map(|symbol| quote!(#[unsafe(export_name = #symbol)]));
    let (public, bytes) = (public.then(|| quote!(pub)), number(bytes));
    let runs = runs(initial);
    let area = quote!(Area::new(#runs));
    match symbol.linked {
        true => quote!(#exported #public static #name: Aligned<Area<#bytes>> = Aligned(#area);),
        false => quote!(#public static #name: Area<#bytes> = #area;),
    }
}
