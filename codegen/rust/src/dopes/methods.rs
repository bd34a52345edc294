//! The methods of the runtime's `Dope`, `Owned` and `Owner`, as functions that the IR can call. The first argument of
//! each is its receiver.

use oxyc_ir::{
    Arg, Call, Callee, Effect, Expr, ExprKind, Intent, Param, Place, RuntimeFn, Stmt, StmtKind, Type, VarId,
};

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
    // These have no receiver. They are one subscript that counts from 1, and a struct with the values of its fields.
    ORDINAL "Nth" In Some(Type::LONG);
    STRUCTURE "structure" In None;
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
    ALLOCATE_SIZED "allocate_sized" InOut None;
    FIT "fit" InOut None;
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
    POINT_SIZED "point_sized" InOut None;
    POINT_AT "point_at" InOut None;
    POINT_TO "point_to" InOut None;
    RESET "reset" InOut None;
    INITIALISE "initialise" InOut None;
    FINALISE "finalise" InOut None;
    FREE_ELEMENTS "free_elements" InOut None;
    DEEPEN_ELEMENTS "deepen_elements" InOut None;
    ASSIGN "assign" InOut None;
    FREE "free" InOut None;
    DEEPEN "deepen" InOut None;
    OVERWRITE "overwrite" InOut None;
    // These count as giving their receiver's type. Assigning either of the last two drops the old value, and any
    // other assignment copies bits.
    ALL "all" In None;
    ALIAS "alias" In None;
    CLONE "clone" In None;
    TAKE "take" InOut None;
}

pub fn call(method: &'static RuntimeFn, receiver: &Place, rest: impl IntoIterator<Item = Arg>) -> StmtKind {
    let args = [Arg::Ref(receiver.clone())].into_iter().chain(rest).collect();
    StmtKind::Call(Call { callee: Callee::Runtime(method), args, result: None })
}

pub fn value(ty: Type, method: &'static RuntimeFn, receiver: &Place) -> Expr {
    Expr { ty, kind: ExprKind::Runtime(method, vec![Arg::Ref(receiver.clone())]) }
}

/// The method that a statement calls, its receiver, and its other arguments.
pub fn called(stmt: &Stmt) -> Option<(&'static RuntimeFn, &Place, &[Arg])> {
    let StmtKind::Call(Call { callee: Callee::Runtime(method), args, .. }) = &stmt.kind else { return None };
    name(method).and(args.split_first()).and_then(|(first, rest)| Some((*method, first.place()?, rest)))
}

/// Of a statement that calls one of these methods.
pub fn receiver<'s>(stmt: &'s Stmt, methods: &[&RuntimeFn]) -> Option<&'s Place> {
    called(stmt).filter(|(method, ..)| methods.contains(method)).map(|(_, receiver, _)| receiver)
}

/// The receiver, if the value is that of this method.
pub fn asked_of<'e>(value: &'e Expr, method: &RuntimeFn) -> Option<&'e Place> {
    let ExprKind::Runtime(own, args) = &value.kind else { return None };
    args.first().filter(|_| **own == *method)?.place()
}

/// The count, if a subscript is an [`ORDINAL`].
pub fn ordinal(subscript: &Expr) -> Option<&Expr> {
    match &subscript.kind {
        ExprKind::Runtime(method, args)
            if **method == ORDINAL
                && let [Arg::Value(count)] = &args[..] =>
        {
            Some(count)
        }
        _ => None,
    }
}

/// The variable from which a place is reached, through any dopes.
pub fn root(place: &Place) -> VarId {
    element(place).map_or(place.var, |element| root(element.dope))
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
    [(&ALLOCATE, 1), (&TRY_ALLOCATE, 1), (&FIT, 1), (&ALLOCATE_SIZED, 2), (&POINT, 4), (&POINT_SIZED, 5)]
        .contains(&(method, position))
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
