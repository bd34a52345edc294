//! Expressions. Each comes out as an operand: in parentheses, unless it is a name, literal or call.

use oxyc_ir::{
    BinaryOp, Const, Expr, ExprKind, Field, Intrinsic, Place, Projection, Side, Storage, Type, UnaryOp,
    VarId, build,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::data::{self, element, is_logical, number};
use super::dopes::methods;
use super::emitter::is_for_speed;
use super::function::Function;
use super::sharing::Passing;
use oxyc_passes::checks::traps;
use oxyc_passes::integers::{needs_care, overflowing, widened};
use oxyc_passes::powers;

/// Whether only the context would give its Rust a type.
fn is_untyped(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Const(_))
}

impl Function<'_, '_> {
    /// The value, where the context fixes its type.
    pub fn value(&mut self, expr: &Expr) -> TokenStream {
        let value = self.operation(expr);
        if self.shared.has_traps && traps::must_hide(expr) { quote!(black_box(#value)) } else { value }
    }

    fn operation(&mut self, expr: &Expr) -> TokenStream {
        match &expr.kind {
            _ if self.unit.flags.checks_overflow
                && let Some((op, a, b)) = overflowing(expr) =>
            {
                let method = match op {
                    BinaryOp::Add => quote!(plus),
                    BinaryOp::Sub => quote!(minus),
                    _ => quote!(times),
                };
                self.with_line(&a, method, b)
            }
            ExprKind::Const(Const::Logical(value)) => quote!(#value),
            ExprKind::Const(value) => data::constant(expr.ty, *value, false),
            ExprKind::Load(place) => {
                let held = self.held(place);
                if is_logical(expr.ty) && !self.is_bool(place.var) { quote!((#held != 0)) } else { held }
            }
            ExprKind::Unary(op, operand) => {
                let operand = self.typed(operand);
                if *op == UnaryOp::Neg { quote!((-#operand)) } else { quote!((!#operand)) }
            }
            ExprKind::Binary(BinaryOp::Pow, base, exponent) => self.power(base, exponent),
            ExprKind::Binary(BinaryOp::Div, a, b) if needs_care(b) => self.with_line(a, quote!(over), b),
            ExprKind::Intrinsic(Intrinsic::Mod, operands) if needs_care(&operands[1]) => {
                self.with_line(&operands[0], quote!(remainder), &operands[1])
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right),
            ExprKind::Convert(operand) if expr.ty.is_int() && is_logical(operand.ty) => {
                convert(self.stored(operand, true), Type::Int(operand.ty.bytes() as u8), expr.ty)
            }
            ExprKind::Convert(operand) if expr.ty == Type::LONG && self.is_wide(operand) => {
                self.index(operand)
            }
            ExprKind::Convert(operand) => convert(self.typed(operand), operand.ty, expr.ty),
            ExprKind::Intrinsic(function, operands) => self.intrinsic(*function, operands),
            ExprKind::Select(condition, then, otherwise) if **otherwise == Expr::bool(false) => {
                self.binary(BinaryOp::And, condition, then)
            }
            ExprKind::Select(condition, then, otherwise) => {
                let then = if is_untyped(otherwise) { self.typed(then) } else { self.value(then) };
                let (condition, otherwise) = (self.value(condition), self.value(otherwise));
                quote!((if #condition { #then } else { #otherwise }))
            }
            ExprKind::Field(var, field) => self.field(*var, *field),
            ExprKind::Runtime(function, args) if **function == methods::STRUCTURE => {
                self.structure(expr.ty, args)
            }
            ExprKind::Runtime(function, args) => self.runtime_call(function, args),
        }
    }

    fn field(&mut self, var: VarId, field: Field) -> TokenStream {
        let (name, start) = (self.names[var].clone(), self.start(&Place::of(var)));
        match field {
            Field::Base => quote!((#start.address() as i64)),
            Field::Present if self.unit.vars[var].storage == Storage::Procedure => {
                quote!(i64::from(#name.is_present()))
            }
            Field::Present => quote!(i64::from(!#start.address().is_null())),
            Field::ElementBytes => quote!(#start.length()),
            Field::Bound(dim, side) => {
                let dim = number(dim as u64 + 1);
                if side == Side::Lower { quote!(#name.lower(#dim)) } else { quote!(#name.upper(#dim)) }
            }
            Field::Stride(_) => {
                self.typed(&self.unit.descriptor(var).definition(field).expect("it is declared"))
            }
        }
    }

    /// The statement in hand, as run-time errors name it.
    pub fn line(&self) -> String {
        self.shared.sources.location(self.span)
    }

    /// A call of a method that may fail.
    fn with_line(&mut self, a: &Expr, method: TokenStream, b: &Expr) -> TokenStream {
        let (a, b, line) = (self.typed(a), self.value(b), self.line());
        quote!(#a.#method(#b, #line))
    }

    /// The value, where nothing else tells its type.
    pub fn typed(&mut self, expr: &Expr) -> TokenStream {
        match expr.kind {
            ExprKind::Const(value) if !is_logical(expr.ty) => data::constant(expr.ty, value, true),
            _ => self.value(expr),
        }
    }

    /// The value as storage holds it. A logical that is only copied keeps its bits.
    pub fn stored(&mut self, expr: &Expr, typed: bool) -> TokenStream {
        match &expr.kind {
            ExprKind::Const(value) => data::constant(expr.ty, *value, typed),
            ExprKind::Load(place) if !self.is_bool(place.var) => self.held(place),
            ExprKind::Select(condition, then, otherwise) if is_logical(expr.ty) => {
                let (condition, then, otherwise) =
                    (self.value(condition), self.stored(then, true), self.stored(otherwise, false));
                quote!((if #condition { #then } else { #otherwise }))
            }
            _ if is_logical(expr.ty) => convert(self.value(expr), expr.ty, Type::Int(expr.ty.bytes() as u8)),
            _ => self.value(expr),
        }
    }

    /// What a scalar or element holds.
    pub fn held(&mut self, place: &Place) -> TokenStream {
        if let Some((_, call)) = self.folded.take_if(|(var, _)| *var == place.var) {
            return call;
        }
        let target = self.target(place);
        match () {
            () if !self.is_plain(place) => quote!(#target.get()),
            () if self.wide_counters.contains(&place.var) => {
                convert(target, Type::LONG, self.unit.vars[place.var].ty)
            }
            () => target,
        }
    }

    fn is_wide(&self, expr: &Expr) -> bool {
        expr.as_var().is_some_and(|var| self.wide_counters.contains(&var))
    }

    /// A scalar or element as a Rust place, or if it is shared, as something with `get` and `set`.
    /// A whole array stands for its first element.
    pub fn target(&mut self, place: &Place) -> TokenStream {
        if let Some(element) = self.element(place) {
            return element;
        }
        let (name, var) = (self.names[place.var].clone(), &self.unit.vars[place.var]);
        match () {
            () if place.has_component() => {
                let outer = self.receiver(&place.clone().without_components());
                self.components(outer, place, false)
            }
            () if var.ty.is_record() && self.is_shared(place.var) => {
                let outer = self.receiver(place);
                quote!((*#outer))
            }
            () if !place.is_whole() => {
                let subscripts = self.subscripts(place);
                quote!(#name[#subscripts])
            }
            () if var.is_array() => self.start(place),
            () if self.is_behind_reference(place.var) => quote!((*#name)),
            () => quote!(#name),
        }
    }

    /// A field of a struct, or a position in shared storage, given the scalar or element of its variable.
    pub fn components(&mut self, mut code: TokenStream, place: &Place, is_shared: bool) -> TokenStream {
        let (records, mut ty) = (&self.shared.program.records, self.unit.vars[place.var].ty);
        let ids = place
            .path()
            .iter()
            .filter_map(|step| if let Projection::Component(id) = step { Some(*id) } else { None });
        for (id, (component, subscripts)) in ids.zip(records.selected(ty, place)) {
            let Type::Record(record) = std::mem::replace(&mut ty, component.ty) else {
                unreachable!("it has components")
            };
            if !is_shared && self.shared.records.types.is_dope(record.id) {
                let number = self.index(&subscripts[0]);
                return quote!(#code.word(#number));
            }
            if !is_shared {
                let field = self.shared.records.field(record.id, id).clone();
                let positions = subscripts
                    .iter()
                    .zip(&component.dims)
                    .rev()
                    .map(|(index, dim)| self.position(index, *dim.start()));
                code = quote!(#code.#field #([#positions])*);
                continue;
            }
            let part = self.shared.records.part(record.id, id);
            code = quote!(#code.part(#part));
            if !subscripts.is_empty() {
                let bounds: Vec<_> = component.shape().iter().map(|dim| self.extent(dim)).collect();
                let each = subscripts.iter().map(|index| self.index(index));
                code = quote!(Array::new(#code, (#(#bounds),*)).at((#(#each),*)));
            }
        }
        code
    }

    /// A subscript as an index of a Rust array.
    fn position(&mut self, subscript: &Expr, lower: i64) -> TokenStream {
        let ty =
            if subscript.ty == Type::INT && i32::try_from(lower).is_ok() { Type::INT } else { Type::LONG };
        let position = build::sub(subscript.clone().to(ty), Expr::int(ty, lower));
        match position.as_int() {
            Some(constant) => data::number(constant as u64).into_token_stream(),
            None => {
                let position = self.index(&position);
                quote!(#position as usize)
            }
        }
    }

    fn is_behind_reference(&self, var: VarId) -> bool {
        match self.unit.vars[var].storage {
            Storage::Static(_) => !self.is_shared(var) && !self.is_constant(var),
            Storage::Dummy => matches!(self.passing(var), Passing::Mutable | Passing::Reference),
            _ => self.is_alias(var) && !self.is_shared(var),
        }
    }

    /// The storage from a place on: a slice, a `Shared` or a `Text`.
    pub fn start(&mut self, place: &Place) -> TokenStream {
        self.storage(place, quote!(whole), quote!(at))
    }

    pub fn start_mut(&mut self, place: &Place) -> TokenStream {
        self.storage(place, quote!(whole_mut), quote!(at_mut))
    }

    fn storage(&mut self, place: &Place, whole: TokenStream, at: TokenStream) -> TokenStream {
        let name = self.names[place.var].clone();
        if place.has_component() {
            let outer = self.start(&place.clone().without_components());
            self.components(outer, place, true)
        } else if let Some(position) = self.element_position(place) {
            position
        } else if !place.is_whole() {
            let subscripts = self.subscripts(place);
            quote!(#name.#at(#subscripts))
        } else if self.unit.vars[place.var].is_array() {
            quote!(#name.#whole())
        } else {
            quote!(#name)
        }
    }

    pub fn subscripts(&mut self, place: &Place) -> TokenStream {
        let each: Vec<_> = place.subscripts().iter().map(|subscript| self.index(subscript)).collect();
        quote!((#(#each),*))
    }

    /// An integer for a context that takes any kind.
    pub fn index(&mut self, expr: &Expr) -> TokenStream {
        if self.must_precede_call(expr) {
            return self.precede_call(expr, false);
        }
        match &expr.kind {
            ExprKind::Const(Const::Int(value)) if i32::try_from(*value).is_ok() => self.value(expr),
            ExprKind::Convert(inner) if inner.ty.is_int() && inner.ty.bytes() <= expr.ty.bytes() => {
                self.index(inner)
            }
            ExprKind::Load(place) if self.is_wide(expr) => self.target(place),
            ExprKind::Binary(..) if is_for_speed(self.unit) => self.typed(&widened(expr)),
            _ => self.typed(expr),
        }
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> TokenStream {
        let ty = left.ty;
        let a = if is_untyped(right) { self.typed(left) } else { self.value(left) };
        let b = self.value(right);
        let op = match op {
            BinaryOp::Mul => return self.product(ty, a, b),
            BinaryOp::And if is_logical(ty) => quote!(&&),
            BinaryOp::Or if is_logical(ty) => quote!(||),
            BinaryOp::Add => quote!(+),
            BinaryOp::Sub => quote!(-),
            BinaryOp::Div => quote!(/),
            BinaryOp::Eq => quote!(==),
            BinaryOp::Ne => quote!(!=),
            BinaryOp::Lt => quote!(<),
            BinaryOp::Le => quote!(<=),
            BinaryOp::Gt => quote!(>),
            BinaryOp::Ge => quote!(>=),
            BinaryOp::And => quote!(&),
            BinaryOp::Or => quote!(|),
            BinaryOp::Xor => quote!(^),
            BinaryOp::Pow => unreachable!("powers are emitted apart"),
        };
        quote!((#a #op #b))
    }

    fn product(&self, ty: Type, a: TokenStream, b: TokenStream) -> TokenStream {
        match ty {
            Type::Complex(kind @ ..=8) if self.fuses() => {
                let part = element(Type::Real(kind));
                quote!(Complex::<#part>::fused_mul(#a, #b))
            }
            _ => quote!((#a * #b)),
        }
    }

    fn power(&mut self, base: &Expr, exponent: &Expr) -> TokenStream {
        let (ty, x) = (base.ty, self.typed(base));
        let one = data::constant(ty, Const::whole(ty, 1), true);
        match powers::multiplied_out(ty, exponent) {
            Some(0) => one,
            Some(n) if n <= 2 || !ty.is_int() => {
                let product = match n.unsigned_abs() {
                    1 => x,
                    2 if !ty.is_int() => quote!(#x.squared()),
                    2 => quote!(#x.power(2)),
                    n => chain(x, n),
                };
                if n < 0 { quote!((#one / #product)) } else { product }
            }
            _ => {
                let exponent = self.typed(exponent);
                quote!(#x.power(#exponent))
            }
        }
    }

    fn intrinsic(&mut self, function: Intrinsic, operands: &[Expr]) -> TokenStream {
        use Intrinsic::*;
        // A constant reads better as the argument than as the receiver.
        let swap = matches!(function, Min | Max) && operands[0].ty.is_int() || function == MulAdd;
        let first = usize::from(swap && is_untyped(&operands[0]));
        let x = self.typed(&operands[first]);
        let others = operands.iter().enumerate().filter(|(index, _)| *index != first);
        let rest: Vec<_> = others.map(|(_, operand)| self.value(operand)).collect();
        let method = match function {
            Mod => return quote!((#x % #(#rest)*)),
            Complex => return quote!(Complex::new(#x, #(#rest)*)),
            Imag => return quote!(#x.im),
            Min if !operands[0].ty.is_int() => "lesser",
            Max if !operands[0].ty.is_int() => "greater",
            Minimum => "least",
            Maximum => "greatest",
            Sign => "copysign",
            Log => "ln",
            LogGamma => "log_gamma",
            MulAdd => "mul_add",
            ShiftLeft => "shift_left",
            ShiftRight => "shift_right",
            ShiftRightSigned => "shift_right_signed",
            _ => &format!("{function:?}").to_lowercase(),
        };
        let method = format_ident!("{method}");
        match function {
            // Rust has methods of these names that round otherwise, or that are not stable.
            Asinh | Acosh | Atanh | Erf | Erfc | Gamma if matches!(operands[0].ty, Type::Real(_)) => {
                quote!(Real::#method(#x))
            }
            _ => quote!(#x.#method(#(#rest),*)),
        }
    }
}

/// `x**n`, multiplied out in gfortran's order.
fn chain(x: TokenStream, n: u64) -> TokenStream {
    let name = |n: u64| format_ident!("x{n}");
    let product = |factors: [u64; 2]| {
        let [a, b] = factors.map(name);
        quote!(#a * #b)
    };
    let mut steps = powers::chain(n);
    let last = steps.remove(&n).map(product);
    let (names, values) = (steps.keys().copied().map(name), steps.values().copied().map(product));
    quote!(({ let x1 = #x; #(let #names = #values;)* #last }))
}

pub fn convert(value: TokenStream, from: Type, to: Type) -> TokenStream {
    let target = element(to);
    match (from, to) {
        _ if from == to => value,
        (Type::Logical(_), Type::Logical(_)) => value,
        (Type::Logical(_), Type::Int(_)) => quote!(#target::from(#value)),
        (Type::Int(_), Type::Logical(_)) => quote!((#value != 0)),
        (Type::Real(_), Type::Int(8)) => quote!(#value.int8()),
        (Type::Real(_), Type::Int(_)) => convert(quote!(#value.int()), Type::INT, to),
        (Type::Complex(_), Type::Complex(kind)) => {
            let part = convert(quote!(part), from.part(), Type::Real(kind));
            quote!(#value.map(|part| #part))
        }
        (Type::Complex(kind), _) => convert(quote!(#value.re), Type::Real(kind), to),
        (_, Type::Complex(kind)) => {
            let (re, im) = (convert(value, from, Type::Real(kind)), data::zero(Type::Real(kind), false));
            quote!(Complex::new(#re, #im))
        }
        (Type::Real(own @ 10..), Type::Real(kind)) if kind < own => {
            let method = format_ident!("to_f{}", 8 * kind);
            quote!(#value.#method())
        }
        (_, Type::Real(10..)) => quote!(#target::from(#value)),
        _ => quote!((#value as #target)),
    }
}
