//! Calls, which need not agree with their callees in the number or types of arguments.

use oxyc_ir::visit::Part;
use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Effect, Expr, ExprKind, Intent, Intrinsic, Param, Place, Projection,
    RuntimeFn, Storage, Text, Type, UnitId, VarId, visit,
};
use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use super::boundary::{CType, c_call};
use super::codes;
use super::data::{self, element, is_logical};
use super::expression::convert;
use super::function::Function;
use super::sharing::Passing;
use oxyc_passes::convention::{self, Word, actuals, formals};
use oxyc_passes::spmd;

/// A Hollerith constant is padded to this, since the dummy that takes it may be any number.
const WIDEST_NUMBER: usize = 16;

/// A function's value as the Rust function returns it: a `bool`, or what storage would hold.
pub struct Returned {
    pub code: TokenStream,
    pub is_bool: bool,
}

impl Function<'_, '_> {
    /// The call, which gives the type of its result variable if that is not character.
    pub fn call(&mut self, call: &Call) -> Returned {
        let wanted = convention::returned(self.unit, call.result).map(|result| self.unit.vars[result].ty);
        let args = actuals(self.unit, call);
        let has_buffer = args.len() > call.args.len();
        let mut is_bool = false;
        let code = match &call.callee {
            Callee::Runtime(function) => {
                let code = self.runtime_call(function, &call.args);
                is_bool = wanted.is_some_and(is_logical);
                function
                    .result
                    .zip(wanted)
                    .map_or(code.clone(), |(given, wanted)| convert(code, given, wanted))
            }
            Callee::Unit(callee) => {
                let code = self.direct_call(*callee, &args);
                match wanted {
                    Some(ty) if self.shared.result_type(*callee) != Some(ty) => {
                        let (outcome, ty) = (self.shared.outcome(*callee, code), element(ty));
                        quote!(#outcome.read::<#ty>())
                    }
                    _ => {
                        is_bool = self.shared.returns_bool(*callee);
                        code
                    }
                }
            }
            Callee::Dummy(address) if self.unit.is_address(*address) => {
                let (address, (words, args)) =
                    (self.typed(&self.unit.load(*address)), self.foreign_arguments(call));
                let caller = self.shared.boundary.caller(words, wanted);
                c_call(quote!(#caller(#address #(, #args)*)), wanted)
            }
            Callee::Dummy(procedure) => {
                let argument = |(position, arg): (usize, &Arg)| match arg {
                    Arg::Value(value) => {
                        let passed = self.argument_value(value, true, true);
                        match value.ty {
                            Type::Real(_) | Type::Complex(_) => quote!(Argument::real(#passed)),
                            _ => quote!(Argument::Integer(i64::from(#passed))),
                        }
                    }
                    _ => match self.any_argument(arg) {
                        buffer if position == 0 && has_buffer => quote!(Argument::Result(#buffer)),
                        passed => quote!(#passed.into()),
                    },
                };
                let list: Vec<_> = args.iter().enumerate().map(argument).collect();
                let procedure = &self.names[*procedure];
                match wanted.map(element) {
                    Some(ty) => quote!(#procedure.value::<#ty>(&[#(#list),*])),
                    None => quote!(#procedure.call(&[#(#list),*])),
                }
            }
            Callee::External(name) => {
                let (words, args) = self.foreign_arguments(call);
                let function = self.shared.boundary.foreign(name, words, wanted);
                c_call(quote!(#function(#(#args),*)), wanted)
            }
        };
        self.borrowed.clear();
        Returned { code, is_bool }
    }

    /// Whether the expression reads a variable that an earlier argument has borrowed as `&mut`.
    pub fn must_precede_call(&self, expr: &Expr) -> bool {
        let mut conflict = false;
        if !self.borrowed.is_empty() {
            visit::vars(Part::Expr(expr), &mut |var| conflict |= self.borrowed.contains(&var));
        }
        conflict
    }

    /// Works a value out in a statement before the present one.
    pub fn precede_call(&mut self, expr: &Expr, stored: bool) -> TokenStream {
        self.precede(|this| if stored { this.stored(expr, true) } else { this.typed(expr) })
    }

    /// Some code that reads these values, worked out before the present statement if it must be.
    pub fn ahead_of_borrows(
        &mut self,
        values: &[Expr],
        code: impl FnOnce(&mut Self) -> TokenStream,
    ) -> TokenStream {
        if values.iter().any(|value| self.must_precede_call(value)) { self.precede(code) } else { code(self) }
    }

    fn precede(&mut self, code: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let borrowed = std::mem::take(&mut self.borrowed);
        let value = code(self);
        self.borrowed = borrowed;
        let name = self.locals.fresh("value");
        self.preceding.extend(quote!(let #name = #value;));
        quote!(#name)
    }

    fn argument_value(&mut self, expr: &Expr, stored: bool, typed: bool) -> TokenStream {
        match () {
            () if self.must_precede_call(expr) => self.precede_call(expr, stored),
            () if stored => self.stored(expr, typed),
            () if typed => self.typed(expr),
            () => self.value(expr),
        }
    }

    /// A value to take the address of, which must not be that of a variable.
    fn copy(&mut self, expr: &Expr, typed: bool) -> TokenStream {
        let is_named = self.must_precede_call(expr);
        let value = self.argument_value(expr, true, typed);
        let mut source = expr;
        // These can come out as their operand, or as a field of it.
        while let ExprKind::Convert(inner) | ExprKind::Binary(BinaryOp::Pow, inner, _) = &source.kind {
            source = inner;
        }
        match &source.kind {
            _ if is_named => quote!(({ #value })),
            ExprKind::Load(place) if self.is_plain(place) => quote!(({ #value })),
            ExprKind::Intrinsic(Intrinsic::Imag, _) => quote!(({ #value })),
            _ => value,
        }
    }

    /// A read of a scalar or element, or of the first element of a whole array.
    fn load(&self, place: &Place) -> Expr {
        let (ty, mut place) = (self.type_of(place), place.clone());
        if place.is_whole() {
            place.set_subscripts(self.unit.descriptor(place.var).first());
        }
        Expr::load(ty, place)
    }

    pub fn borrow(&mut self, var: VarId) {
        let own = &self.unit.vars[var];
        if !self.is_shared(var) || own.ty.is_record() && !own.is_indirect() {
            self.borrowed.push(var);
        }
    }

    /// An ordinary scalar or element as `&mut`.
    fn lend_one(&mut self, place: &Place) -> TokenStream {
        let ExprKind::Load(place) = self.load(place).kind else { unreachable!("it is a load") };
        self.borrow(place.var);
        let (target, name) = (self.target(&place), &self.names[place.var]);
        let var = &self.unit.vars[place.var];
        if var.storage == Storage::Dummy && !var.is_array() { quote!(#name) } else { quote!((&mut #target)) }
    }

    /// An ordinary struct or dope as `&`.
    fn lend_to_read(&mut self, place: &Place) -> TokenStream {
        let ExprKind::Load(place) = self.load(place).kind else { unreachable!("it is a load") };
        let (target, name) = (self.target(&place), &self.names[place.var]);
        if self.unit.vars[place.var].storage == Storage::Dummy && place.is_whole() {
            quote!(#name)
        } else {
            quote!((&#target))
        }
    }

    /// An ordinary array from a place on, as `&mut`.
    fn lend_rest(&mut self, place: &Place) -> TokenStream {
        self.borrow(place.var);
        self.start_mut(place)
    }

    /// The storage from a place on, as a `Shared`.
    pub fn share(&mut self, place: &Place) -> TokenStream {
        let var = &self.unit.vars[place.var];
        if self.is_shared(place.var) {
            let start = self.start(place);
            return if var.ty == Type::Char { quote!(#start.start()) } else { start };
        }
        if !place.is_whole() {
            self.borrow(place.var);
            let (name, subscripts) = (self.names[place.var].clone(), self.subscripts(place));
            return quote!(#name.share_at(#subscripts));
        }
        let lent = if var.is_array() {
            self.lend_rest(place)
        } else {
            self.borrow(place.var);
            self.names[place.var].to_token_stream()
        };
        quote!(#lent.share())
    }

    /// A variable, an element or a component that is one.
    fn string(&mut self, place: &Place) -> TokenStream {
        if let (Some(record), Some(&Projection::Component(id))) = (place.parent(), place.path().last())
            && let Type::Record(ty) = self.type_of(&record)
        {
            let (record, component) = (self.start(&record), self.shared.records.part(ty.id, id));
            return quote!(#record.string(#component));
        }
        self.start(place)
    }

    fn text(&mut self, text: &Text) -> TokenStream {
        match text {
            Text::Literal(bytes) => {
                let bytes = Literal::byte_string(bytes);
                quote!(chars!(#bytes))
            }
            Text::Place(place) => self.string(place),
            Text::Substring(place, first, last) if first.as_int() == Some(1) && self.is_all(place, last) => {
                self.start(place)
            }
            Text::Substring(place, first, last) => {
                let (whole, first, last) = (self.string(place), self.index(first), self.index(last));
                quote!(#whole.part(#first, #last))
            }
        }
    }

    fn procedure(&mut self, callee: &Callee) -> TokenStream {
        match callee {
            Callee::Dummy(var) if self.unit.is_address(*var) => {
                let address = self.typed(&self.unit.load(*var));
                quote!((unsafe { Procedure::foreign(std::mem::transmute::<i64, Option<Entry>>(#address)) }))
            }
            Callee::Dummy(var) => self.names[*var].to_token_stream(),
            Callee::Unit(unit) => self.shared.boundary.procedure(*unit, &self.shared.functions[*unit]),
            Callee::External(name) => self.shared.boundary.foreign_procedure(name),
            Callee::Runtime(_) => unreachable!("the runtime's functions are not passed"),
        }
    }

    /// An argument as a `Shared` of the type that is returned with it.
    fn shared_argument(&mut self, arg: &Arg) -> Option<(TokenStream, Type)> {
        Some(match arg {
            Arg::Ref(place) => (self.share(place), self.type_of(place)),
            Arg::Temp(value) | Arg::Value(value) => {
                let copy = self.copy(value, true);
                (quote!(#copy.share()), value.ty)
            }
            Arg::Text(text) => {
                let text = self.text(text);
                (quote!(#text.start()), Type::Char)
            }
            Arg::Bytes(bytes) => {
                let mut bytes = bytes.clone();
                bytes.resize(bytes.len().max(WIDEST_NUMBER).next_multiple_of(8), b' ');
                return self.shared_argument(&Arg::Text(Text::Literal(bytes)));
            }
            Arg::Words(_) | Arg::Procedure(..) => return None,
        })
    }

    /// An argument for a callee that is not known: a `Shared`, `Text` or `Procedure`.
    fn any_argument(&mut self, arg: &Arg) -> TokenStream {
        match arg {
            Arg::Text(text) => self.text(text),
            Arg::Procedure(callee, None) => self.procedure(callee),
            Arg::Procedure(callee, Some(length)) => {
                let (function, length) = (self.procedure(callee), self.argument_value(length, false, false));
                quote!(#function.with_length(#length))
            }
            _ => self.shared_argument(arg).expect("only the runtime takes words").0,
        }
    }

    /// What `%VAL` makes of an integer, for a callee that expects an address.
    fn at_address(&mut self, address: &Expr) -> TokenStream {
        let address = self.argument_value(&address.clone().to(Type::LONG), false, true);
        quote!((unsafe { Shared::at_address(#address) }))
    }

    fn direct_call(&mut self, callee: UnitId, args: &[Arg]) -> TokenStream {
        let formals = formals(&self.shared.program.units[callee]).into_iter().enumerate();
        let args: Vec<_> =
            formals.map(|(position, formal)| self.argument(callee, formal, args.get(position))).collect();
        let function = self.shared.path(callee, Some(self.id));
        quote!(#function(#(#args),*))
    }

    fn argument(&mut self, callee: UnitId, formal: VarId, arg: Option<&Arg>) -> TokenStream {
        let (program, sharing) = (self.shared.program, self.shared.sharing);
        let dummy = &program.units[callee].vars[formal];
        let passing = sharing.passing(program, callee, formal);
        let absent = quote!(Default::default());
        let Some(arg) = arg else { return absent };
        match arg {
            Arg::Procedure(..) if dummy.storage == Storage::Procedure => return self.any_argument(arg),
            _ if dummy.storage == Storage::Procedure => return absent,
            Arg::Value(address) if address.ty.is_int() && dummy.storage == Storage::Dummy => {
                let start = self.at_address(address);
                return if dummy.ty == Type::Char {
                    quote!(Text::over(#start))
                } else {
                    quote!(#start.cast())
                };
            }
            Arg::Text(text) if dummy.ty == Type::Char => return self.text(text),
            Arg::Bytes(bytes) if dummy.ty == Type::Char => return self.text(&Text::Literal(bytes.clone())),
            _ => {}
        }
        // The argument as a value, unless the callee needs its storage.
        let value = match arg {
            Arg::Temp(value) | Arg::Value(value) => Some(value.clone()),
            Arg::Ref(place) => {
                let actual = &self.unit.vars[place.var];
                let needs_storage = match passing {
                    Passing::Value => false,
                    Passing::Slice => actual.is_array(),
                    Passing::Reference => true,
                    _ => self.is_shared(place.var) || sharing.needs_mutable(program, callee, formal, actual),
                };
                (!needs_storage).then(|| self.load(place))
            }
            _ => None,
        };
        match (passing, value, arg) {
            (Passing::Shared, value, _) => {
                match self.shared_argument(&value.map_or_else(|| arg.clone(), Arg::Temp)) {
                    None => absent,
                    Some((start, _)) if dummy.ty == Type::Char => quote!(Text::over(#start)),
                    Some((start, ty)) if ty == dummy.ty => start,
                    Some((start, _)) => quote!(#start.cast()),
                }
            }
            (Passing::Value, Some(value), _) => {
                self.argument_value(&value.to(dummy.ty), !sharing.is_bool(program, callee, formal), false)
            }
            (Passing::Slice, Some(value), _) => {
                let value = self.argument_value(&value, true, false);
                quote!(&[#value])
            }
            (Passing::Mutable, Some(value), _) => {
                let copy = self.copy(&value, false);
                if dummy.is_array() { quote!(&mut [#copy]) } else { quote!(&mut #copy) }
            }
            (Passing::Slice, None, Arg::Ref(place)) => self.start(place),
            (Passing::Reference, None, Arg::Ref(place)) => self.lend_to_read(place),
            (Passing::Mutable, None, Arg::Ref(place)) if !dummy.is_array() => self.lend_one(place),
            (Passing::Mutable, None, Arg::Ref(place)) if self.unit.vars[place.var].is_array() => {
                self.lend_rest(place)
            }
            (Passing::Mutable, None, Arg::Ref(place)) => {
                let one = self.lend_one(place);
                quote!(std::slice::from_mut(#one))
            }
            _ => absent,
        }
    }

    /// The words of a call by gfortran's convention, and their types.
    fn foreign_arguments(&mut self, call: &Call) -> (Vec<CType>, Vec<TokenStream>) {
        let actuals = actuals(self.unit, call);
        let passed = actuals.iter().map(|arg| match arg {
            Arg::Value(value) => self.argument_value(value, true, true),
            _ => self.any_argument(arg),
        });
        let passed: Vec<_> = passed.collect();
        let word = |word: Word<usize>| {
            let (Word::Own(position) | Word::Length(position)) = word;
            let (arg, passed) = (&actuals[position], &passed[position]);
            match (word, arg) {
                (Word::Own(_), Arg::Value(value)) => (CType::Value(value.ty), passed.clone()),
                (Word::Own(_), _) => (CType::Address, quote!(#passed.address())),
                (Word::Length(_), Arg::Text(Text::Literal(bytes))) => {
                    (CType::Value(Type::LONG), data::number(bytes.len() as u64).to_token_stream())
                }
                (Word::Length(_), _) => (CType::Value(Type::LONG), quote!(#passed.length())),
            }
        };
        convention::arguments(self.unit, call).into_iter().map(word).unzip()
    }

    pub fn runtime_call(&mut self, function: &'static RuntimeFn, args: &[Arg]) -> TokenStream {
        if let Some(call) = self.method_call(function, args) {
            return call;
        }
        let args = self.runtime_arguments(function, args);
        let function = self.shared.boundary.runtime(function);
        quote!(#function(#(#args),*))
    }

    pub fn runtime_arguments(&mut self, function: &RuntimeFn, args: &[Arg]) -> Vec<TokenStream> {
        let array = args.iter().find_map(Arg::place).map(|place| place.var).filter(|&var| {
            let own = &self.unit.vars[var];
            own.is_array() && own.ty != Type::Char && !own.is_indirect() && self.is_shared(var)
        });
        let each = function.params.iter().zip(function.names).zip(args);
        each.map(|((&param, &name), arg)| match (arg, array) {
            (Arg::Words(words), Some(array))
                if name == "shape" && *words == spmd::shape(self.unit, array) =>
            {
                let array = &self.names[array];
                quote!(&#array.shape())
            }
            (Arg::Value(value), _) if let Some(named) = self.named_number(name, value) => named,
            _ => self.runtime_argument(function, param, arg),
        })
        .collect()
    }

    fn named_number(&mut self, parameter: &str, value: &Expr) -> Option<TokenStream> {
        let (names, rest) = codes::spell(parameter, value.as_int().filter(|_| value.ty == Type::LONG)?);
        let mut terms: Vec<_> = names.into_iter().map(|named| self.shared.boundary.constant(named)).collect();
        if terms.is_empty() {
            return None;
        }
        terms.extend((rest != 0).then(|| self.value(&Expr::long(rest))));
        Some(quote!(#(#terms)|*))
    }

    fn runtime_argument(&mut self, function: &RuntimeFn, param: Param, arg: &Arg) -> TokenStream {
        let reads = matches!(param, Param::Address(Intent::In) | Param::Text(Intent::In));
        match arg {
            Arg::Value(value) => {
                let has_bits = matches!(&value.kind, ExprKind::Load(place) if !self.is_bool(place.var));
                self.argument_value(value, has_bits, false)
            }
            Arg::Words(words) => {
                let words: Vec<_> =
                    words.iter().map(|word| self.argument_value(word, false, false)).collect();
                quote!(&[#(#words),*])
            }
            Arg::Text(Text::Literal(bytes)) if reads => match std::str::from_utf8(bytes) {
                Ok(text) => Literal::string(text).to_token_stream(),
                Err(_) => Literal::byte_string(bytes).to_token_stream(),
            },
            Arg::Ref(place) if self.is_shared(place.var) => {
                let is_number = self.unit.vars[place.var].ty.is_value();
                if is_number
                    && !place.is_whole()
                    && !place.has_component()
                    && !self.unit.vars[place.var].is_indirect()
                    && function.effect != Effect::Communicate
                {
                    // Indexing checks that the element is there.
                    let element = self.target(place);
                    return quote!(&#element);
                }
                self.start(place)
            }
            Arg::Ref(place) if place.is_whole() && self.unit.vars[place.var].is_array() => {
                if reads {
                    self.start(place)
                } else {
                    self.lend_rest(place)
                }
            }
            Arg::Ref(place) if !reads => {
                self.borrow(place.var);
                let target = self.target(place);
                quote!(&mut #target)
            }
            Arg::Ref(place) if self.type_of(place).is_record() => self.lend_to_read(place),
            Arg::Ref(place) => self.runtime_argument(function, param, &Arg::Temp(self.load(place))),
            Arg::Temp(value) if reads => {
                // The address of a variable would keep it out of a register.
                let value = self.copy(value, true);
                quote!(&#value)
            }
            _ => self.any_argument(arg),
        }
    }
}
