//! The methods of the runtime's `Dope`, as functions that the IR can call. The first argument of each is the dope.

use oxyc_ir::{Arg, Effect, Expr, ExprKind, Intent, Intrinsic, Param, Place, RuntimeFn, Type};

macro_rules! methods {
    ($($item:ident $name:literal $intent:ident $result:expr;)*) => {$(
        pub static $item: RuntimeFn = RuntimeFn {
            name: concat!(".", $name),
            params: &[Param::Address(Intent::$intent)],
            names: &["self"],
            result: $result,
            effect: Effect::Pure,
        };
    )*};
}

methods! {
    IS_ALLOCATED "is_allocated" In Some(Type::BOOL);
    IS_ASSOCIATED "is_associated" In Some(Type::BOOL);
    ADDRESS_OF "address_of" In Some(Type::LONG);
    // The same, as the subscript of memory that has the type of the dope's elements. For the second they count from 1.
    ELEMENT "at" In Some(Type::LONG);
    NTH_ELEMENT "nth" In Some(Type::LONG);
    BASE "base" In Some(Type::LONG);
    LENGTH "length" In Some(Type::LONG);
    TABLE "table" In Some(Type::LONG);
    LOWER "lower" In Some(Type::LONG);
    UPPER "upper" In Some(Type::LONG);
    SIZE "size" In Some(Type::LONG);
    STRIDE "stride" In Some(Type::LONG);
    SPAN "span" In Some(Type::LONG);
    WORD "word" In Some(Type::LONG);
    ALLOCATE "allocate" InOut None;
    ALLOCATE_BYTES "allocate_bytes" InOut None;
    TRY_ALLOCATE "try_allocate" InOut Some(Type::INT);
    DEALLOCATE "deallocate" InOut None;
    TRY_DEALLOCATE "try_deallocate" InOut Some(Type::INT);
    RELEASE "release" InOut None;
    NULLIFY "nullify" InOut None;
    SET_BASE "set_base" InOut None;
    SET_LENGTH "set_length" InOut None;
    SET_TABLE "set_table" InOut None;
    SET_WORD "set_word" InOut None;
    POINT "point" InOut None;
    POINT_AT "point_at" InOut None;
}

/// Its name in Rust, if it is one of these.
pub fn name(function: &RuntimeFn) -> Option<&'static str> {
    function.name.strip_prefix('.')
}

pub fn changes(method: &RuntimeFn) -> bool {
    method.params != [Param::Address(Intent::In)]
}

/// Whether an argument lists each dimension's two bounds. Any other list has one number for each.
pub fn takes_bounds(method: &RuntimeFn, position: usize) -> bool {
    [(&ALLOCATE, 1), (&TRY_ALLOCATE, 1), (&POINT, 4)].contains(&(method, position))
}

pub struct Element<'a> {
    pub dope: &'a Place,
    pub subscripts: &'a [Expr],
    /// Whether they count from 1, whatever the lower bounds.
    pub is_nth: bool,
}

/// The element of a dope that a place is, or lies in.
pub fn element(place: &Place) -> Option<Element<'_>> {
    let [Expr { kind: ExprKind::Runtime(method, args), .. }] = place.subscripts() else { return None };
    let [Arg::Ref(dope), Arg::Words(subscripts)] = &args[..] else { return None };
    let is_nth = **method == NTH_ELEMENT;
    (is_nth || **method == ELEMENT).then_some(Element { dope, subscripts, is_nth })
}

/// Whether the characters from 1 to `last` are all of a string of deferred length.
pub fn is_all(string: &Place, last: &Expr) -> bool {
    let ExprKind::Intrinsic(Intrinsic::Max, operands) = &last.kind else { return false };
    let [Expr { kind: ExprKind::Runtime(method, args), .. }, zero] = &operands[..] else { return false };
    let is_own = element(string).is_some_and(|own| args[0].place() == Some(own.dope));
    **method == LENGTH && is_own && zero.as_int() == Some(0)
}
