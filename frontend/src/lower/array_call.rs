//! Calls that pass an array's shape with it, that give an array, or that are made for each element.

use oxyc_ir::{
    Arg, Block, Call, Dim, Dope, Expr, ExprKind, Place, Storage, Text, Type, Var, VarId, build, indirect,
};

use super::lowerer::Lowerer;
use crate::builder::{Array, Axis, Builder, Value, difference};
use crate::sema::{self, Actual, Intent, SymbolId};

/// An elemental call. Each array comes with its place among the arguments.
struct Elemental {
    call: Call,
    arrays: Vec<Array>,
    places: Vec<usize>,
}

/// The call for one element of each array. Its arguments show which go by value.
fn with_elements(call: &Call, places: &[usize], elements: Vec<Value>) -> Call {
    let mut call = call.clone();
    for (&place, element) in places.iter().zip(elements) {
        call.args[place] = match element {
            Value::Text(text) => Arg::Text(text),
            Value::Number(number) if matches!(call.args[place], Arg::Value(_)) => Arg::Value(number),
            Value::Number(Expr { kind: ExprKind::Load(variable), .. }) => Arg::Ref(variable),
            Value::Number(number) => Arg::Temp(number),
        };
    }
    call
}

fn address_of(code: &Builder, place: &Place) -> Expr {
    indirect::address(&code.layouts.records, &code.unit, place)
}

/// A dope vector as an argument, or none where it `is_there` not. That of strings goes with their length.
fn dope_argument(code: &mut Builder, dope: &Dope, length: Option<Expr>, is_there: Option<Expr>) -> Arg {
    if length.is_none() && is_there.is_none() {
        return Arg::Ref(dope.place.clone());
    }
    let or_zero =
        |value: Expr| is_there.clone().map_or(value.clone(), |test| Expr::select(test, value, Expr::long(0)));
    let address = or_zero(address_of(code, &dope.place));
    let ty = if length.is_some() { Type::Char } else { Type::LONG };
    let place = Place::of(code.unit.vars.push(Var::at("dope", ty, length.map(or_zero), Vec::new(), address)));
    if ty == Type::Char { Arg::Text(Text::Place(place)) } else { Arg::Ref(place) }
}

impl Lowerer<'_> {
    /// Of a whole variable that may be absent or unallocated.
    fn is_there(&mut self, id: SymbolId) -> Option<Expr> {
        let own = self.symbols[id].attributes;
        let present = own.optional.then(|| self.is_present(id));
        let tests: Vec<_> =
            present.into_iter().chain(own.allocatable.then(|| self.dope(id).is_set())).collect();
        (!tests.is_empty()).then(|| build::all(tests))
    }

    /// Emits what packs an array for a call, unless the array is absent. Gives what is passed.
    pub fn if_there(&mut self, actual: &sema::Expr, mut pack: Block, start: Place) -> Place {
        let Some(is_there) = actual.as_whole().and_then(|whole| self.is_there(whole.symbol)) else {
            self.code.block.append(&mut pack);
            return start;
        };
        let code = &mut self.code;
        let is_there = code.keep("present", is_there);
        code.when(is_there.clone(), |code| code.block.append(&mut pack));
        let or_zero = |value| Expr::select(is_there.clone(), value, Expr::long(0));
        let length = (actual.ty == Type::Char).then(|| or_zero(code.element_size(start.var)));
        let passed = Var::at("packed", actual.ty, length, Vec::new(), or_zero(address_of(code, &start)));
        let passed = code.unit.vars.push(passed);
        code.hand_copies_to(start.var, passed, Some(is_there));
        Place::of(passed).at(code.span)
    }

    pub fn described_argument(&mut self, dummy: SymbolId, actual: &sema::Expr) -> Arg {
        let (own, whole) = (self.symbols[dummy].attributes, actual.as_whole().map(|whole| whole.symbol));
        if let (true, Some(variable)) = (own.allocatable, whole) {
            return self.own_dope(variable);
        }
        let is_there = whole.filter(|_| own.optional).and_then(|whole| self.is_there(whole));
        let is_there = is_there.map(|test| self.code.keep("present", test));
        let dope = self.code.new_dope("actual", actual.rank);
        let (steps, (length, view)) = self.capture(|this| {
            let array = this.array(actual);
            let view = this.code.view(&array).filter(|_| !own.contiguous).ok_or_else(|| {
                let has_vector = |variable: &sema::Designator| variable.parts().any(|part| part.rank > 0);
                let is_variable = own.intent != Some(Intent::In)
                    && actual.designator().is_some_and(|part| !has_vector(part));
                match &actual.kind {
                    sema::ExprKind::ConstantArray(constant) => this.code.constant_storage(constant),
                    sema::ExprKind::Designator(part) if part.parent.is_some() && part.has_own_bounds() => {
                        this.place(part)
                    }
                    _ => this.code.contiguous(&array, is_variable),
                }
            });
            let (view, copy) = match view {
                Ok(view) => (view, None),
                Err(start) => (this.code.at_address(&array, address_of(&this.code, &start)), Some(start.var)),
            };
            let fields = dope.associate(&mut this.code.unit, view);
            this.code.emit_all(fields);
            (array.length, copy)
        });
        self.code.when(is_there.clone().unwrap_or(Expr::bool(true)), |code| code.block.extend(steps));
        let arg = dope_argument(&mut self.code, &dope, length, is_there.clone());
        if let Some((copy, passed)) = view.zip(arg.place()) {
            self.code.hand_copies_to(copy, passed.var, is_there);
        }
        arg
    }

    fn own_dope(&mut self, id: SymbolId) -> Arg {
        let (dope, var) = (self.dope(id), self.var(id));
        let length = (self.code.unit.vars[var].ty == Type::Char).then(|| self.code.element_size(var));
        dope_argument(&mut self.code, &dope, length, None)
    }

    /// What an internal procedure is given for its host's variable. It holds the bounds that the host sees.
    pub fn lend_described(&mut self, id: SymbolId) -> Arg {
        let own = self.symbols[id].attributes;
        if own.allocatable {
            return self.own_dope(id);
        }
        let (var, dope) = (self.var(id), self.code.new_dope("host", self.symbols[id].rank));
        let (is_there, fields) = (self.is_there(id), dope.associate(&mut self.code.unit, var));
        self.code.when(is_there.clone().unwrap_or(Expr::bool(true)), |code| code.emit_all(fields));
        let length = (self.code.unit.vars[var].ty == Type::Char).then(|| self.code.element_size(var));
        dope_argument(&mut self.code, &dope, length, is_there)
    }

    /// The parameter for that.
    pub fn receive_described(&mut self, id: SymbolId) -> VarId {
        let symbol = &self.symbols[id];
        let ty = symbol.variable().expect("it is a variable").ty;
        let made = Var {
            storage: Storage::Dummy,
            optional: symbol.attributes.optional,
            ..Var::temporary(&symbol.name, ty)
        };
        let var = self.code.unit.vars.push(made);
        self.vars.insert(id, var);
        self.describe(id, var, None, Vec::new());
        self.dopes[&id].1
    }

    pub fn is_elemental_call(&self, call: &sema::Call) -> bool {
        let is_array =
            |arg: &Actual| matches!(arg, Actual::Reference(value) | Actual::Value(value) if value.rank > 0);
        call.interface(self.symbols).is_some_and(|interface| interface.is_elemental)
            && call.args.iter().any(is_array)
    }

    /// With `copies_inputs`, what is only read keeps the values that it has now.
    fn elemental(&mut self, source: &sema::Call, copies_inputs: bool) -> Elemental {
        let dummies = source.interface(self.symbols).into_iter().flat_map(|own| own.dummies.iter().flatten());
        let (mut args, mut arrays, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for (actual, &dummy) in source.args.iter().zip(dummies) {
            let is_read = self.symbols[dummy].attributes.intent == Some(Intent::In);
            match actual {
                Actual::Reference(value) | Actual::Value(value)
                    if value.rank > 0
                        || value.designator().is_none()
                        || (is_read && copies_inputs && !self.symbols[dummy].attributes.optional) =>
                {
                    let array = self.array(value);
                    arrays.push(if is_read && copies_inputs { self.code.copy_of(&array) } else { array });
                    places.push(args.len());
                    args.push(if matches!(actual, Actual::Value(_)) {
                        Arg::Value(Expr::long(0))
                    } else {
                        Arg::Temp(Expr::long(0))
                    });
                }
                _ => args.push(self.actual(actual)),
            }
        }
        let callee = self.callee(source.callee);
        Elemental { call: self.call_with(source, callee, args), arrays, places }
    }

    pub fn elemental_statement(&mut self, source: &sema::Call) {
        // In a defined assignment, the value may read the target.
        let reads = |value: &sema::Expr, target: &sema::Expr| {
            let root = |part: &sema::Expr| part.designator().map(sema::Designator::root);
            value
                .find(&|part| matches!(part.kind, sema::ExprKind::Call(..)) || root(part) == root(target))
                .is_some()
        };
        let may_overlap = matches!(&source.args[..], [Actual::Reference(target), Actual::Reference(value)] if reads(value, target));
        let Elemental { call, arrays, places } = self.elemental(source, may_overlap);
        let axes = self.code.common_axes(&arrays.iter().collect::<Vec<_>>());
        self.code.for_each(&axes, |code, at| {
            let elements = arrays.iter().map(|array| array.at(code, at)).collect();
            code.emit_call(with_elements(&call, &places, elements));
        });
    }

    /// The value of a call that is an array.
    pub fn array_call(
        &mut self,
        source: &sema::Call,
        value: &sema::Expr,
        length: Option<&sema::Expr>,
    ) -> Array {
        let (ty, length) = (value.ty, length.and_then(sema::Expr::as_int).map(Expr::long));
        if self.is_elemental_call(source) {
            let Elemental { call, arrays, places } = self.elemental(source, false);
            return self.code.elemental(ty, length.clone(), arrays, move |code, elements| {
                code.call_for("result", with_elements(&call, &places, elements), ty, length.clone())
            });
        }
        let result =
            source.interface(self.symbols).and_then(|interface| interface.result).expect("it is a function");
        let mut call = self.call(source);
        let (dope, array) = if self.symbols[result].attributes.allocatable {
            let dope = self.code.owned_dope("result", value.rank);
            self.code.emit_all(dope.release());
            let var = self.code.unit.vars.push(dope.target("result", ty, length.clone(), true));
            (dope, self.code.whole(Place::of(var).at(value.span)))
        } else {
            let axes = self.result_axes(source, &call, result);
            let (dope, array) = (
                self.code.new_dope("result", value.rank),
                self.code.temporary("result", ty, length.clone(), &axes),
            );
            let fields = dope.associate(&mut self.code.unit, array.variable().var);
            self.code.emit_all(fields);
            (dope, array)
        };
        call.args.insert(0, dope_argument(&mut self.code, &dope, length, None));
        self.code.emit_call(call);
        array
    }

    /// Evaluates the bounds that a function declares, with its dummies standing for the arguments.
    fn result_axes(&mut self, source: &sema::Call, call: &Call, result: SymbolId) -> Vec<Axis> {
        let (symbols, outer) = (self.symbols, self.vars.clone());
        let dummies = source.interface(symbols).into_iter().flat_map(|own| own.dummies.iter().flatten());
        let mut arrays: Vec<_> =
            dummies.zip(&call.args).filter(|(dummy, _)| symbols[**dummy].rank > 0).collect();
        arrays.sort_by_key(|(dummy, _)| !symbols[**dummy].attributes.described);
        let axes = self.as_callee(source, call, |this| {
            for &(&dummy, arg) in &arrays {
                let Some((variable, place)) = symbols[dummy].variable().zip(arg.place()) else { continue };
                let (own, address) = (symbols[dummy].attributes, address_of(&this.code, place));
                let length = (variable.ty == Type::Char).then(|| this.code.element_size(place.var));
                let lowers =
                    variable.dims.iter().filter(|_| !own.allocatable).map(|dim| this.number(&dim.lower));
                let lowers: Vec<_> = lowers.collect();
                let made = if own.described {
                    let words = Dope::variable("dope", variable.dims.len()).dims;
                    let words = this.code.unit.vars.push(Var::at("dope", Type::LONG, None, words, address));
                    Dope::new(Place::of(words), variable.dims.len()).assumed_shape(
                        "dummy",
                        variable.ty,
                        length,
                        lowers,
                        false,
                    )
                } else {
                    let dim = |(dim, lower): (&sema::Dim, Expr)| Dim {
                        lower,
                        upper: dim.upper.as_ref().map(|upper| this.number(upper)),
                    };
                    Var::at(
                        "dummy",
                        variable.ty,
                        length,
                        variable.dims.iter().zip(lowers).map(dim).collect(),
                        address,
                    )
                };
                let made = this.code.unit.vars.push(made);
                this.vars.insert(dummy, made);
            }
            let axis = |dim: &sema::Dim| {
                let [lower, upper] =
                    [&dim.lower, dim.upper.as_ref().expect("it has a size")].map(|bound| this.number(bound));
                Axis::of(this.code.keep("extent", difference(&upper, &lower, 1)))
            };
            symbols[result].variable().expect("it is a variable").dims.iter().map(axis).collect()
        });
        for (dummy, _) in arrays {
            self.vars.remove(dummy);
            self.vars.extend(outer.get(dummy).map(|&var| (*dummy, var)));
        }
        axes
    }
}
