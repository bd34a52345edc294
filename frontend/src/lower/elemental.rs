//! Calls that are made for each element of their arguments.

use oxyc_ir::{Arg, Call, Dope, Expr, ExprKind, Place, Text, Type, Var, build};

use super::lowerer::Lowerer;
use super::ownership::address_of;
use crate::builder::{Array, Builder, Form, Value, Varying};
use crate::sema::{self, Actual, Intent, SymbolId};

/// How an element becomes an argument.
#[derive(Clone)]
pub enum Way {
    Reference,
    Value,
    /// For a polymorphic dummy. The handle has all but the address.
    Handle(Dope),
    /// By an address, which is null if the array is absent.
    Optional,
    /// Both of those. The argument is the handle, or null.
    OptionalHandle(Dope, Arg),
}

impl Way {
    pub fn argument(&self, code: &mut Builder, element: Value) -> Arg {
        match (self, element) {
            (Way::Handle(dope), element) => {
                code.emit(dope.set_base(address_of(code, element)));
                Arg::Ref(dope.place.clone())
            }
            (Way::OptionalHandle(dope, passed), element) => {
                code.emit(dope.set_base(address_of(code, element)));
                passed.clone()
            }
            (Way::Optional, element) => {
                let (ty, length) = code.type_and_length(&element);
                let passed = Var::at("element", ty, length, Vec::new(), address_of(code, element));
                let passed = Place::of(code.unit.vars.push(passed));
                if ty == Type::Char { Arg::Text(Text::Place(passed)) } else { Arg::Ref(passed) }
            }
            (_, Value::Text(text)) => Arg::Text(text),
            (Way::Value, Value::Number(number)) => Arg::Value(number),
            (_, Value::Number(Expr { kind: ExprKind::Load(variable), .. })) => Arg::Ref(variable),
            (_, Value::Number(number)) => Arg::Temp(number),
        }
    }
}

/// An elemental call, with the place and the way of each argument that differs from call to call.
#[derive(Clone)]
struct Elemental {
    call: Call,
    ways: Vec<(usize, Way)>,
    /// The places of its strings of kind 4.
    wide: Vec<usize>,
}

impl Elemental {
    fn with(&self, code: &mut Builder, elements: Vec<Value>) -> Call {
        let mut call = self.call.clone();
        for ((place, way), element) in self.ways.iter().zip(elements) {
            let arg = way.argument(code, element);
            call.args[*place] = self.as_passed(code, *place, arg);
        }
        call
    }

    fn as_passed(&self, code: &mut Builder, place: usize, arg: Arg) -> Arg {
        if self.wide.contains(&place) { code.counted_in_characters(arg) } else { arg }
    }
}

impl Lowerer<'_> {
    pub fn is_elemental_call(&self, call: &sema::Call) -> bool {
        let is_array =
            |arg: &Actual| matches!(arg, Actual::Reference(value) | Actual::Value(value) if value.rank > 0);
        call.interface(self.symbols).is_some_and(|interface| interface.is_elemental)
            && call.args.iter().any(is_array)
    }

    /// With `copies_inputs`, what is only read keeps the values that it has now.
    fn elemental(&mut self, source: &sema::Call, copies_inputs: bool) -> (Elemental, Vec<Array>) {
        let dummies = source.interface(self.symbols).into_iter().flat_map(|own| own.dummies.iter().flatten());
        let (mut args, mut arrays, mut ways, mut absent) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut wide = Vec::new();
        for (actual, &dummy) in source.args.iter().zip(dummies) {
            let own = self.symbols[dummy].attributes;
            wide.extend(own.ucs4.then_some(args.len()));
            let is_copied = own.copied || (copies_inputs && own.intent == Some(Intent::In));
            match actual {
                Actual::Reference(value) if value.rank > 0 && own.optional && self.may_be_absent(value) => {
                    absent.push(arrays.len());
                    let (array, way) = self.optional_elements(dummy, value);
                    arrays.push(array);
                    ways.push((args.len(), way));
                    args.push(Arg::Temp(Expr::long(0)));
                }
                Actual::Reference(value) | Actual::Value(value)
                    if value.rank > 0
                        || (value.designator().is_none() && !own.polymorphic)
                        || (is_copied && !own.optional) =>
                {
                    let (array, way) = self.elements(dummy, value, is_copied);
                    arrays.push(array);
                    ways.push((
                        args.len(),
                        if matches!(actual, Actual::Value(_)) { Way::Value } else { way },
                    ));
                    args.push(Arg::Temp(Expr::long(0)));
                }
                _ => args.push(self.argument(actual, Some(dummy))),
            }
        }
        let is_sure = |&(position, array): &(usize, &Array)| array.rank() > 0 && !absent.contains(&position);
        if let Some(axes) = arrays.iter().enumerate().find(is_sure).map(|(_, array)| array.axes.clone()) {
            absent.into_iter().for_each(|position| arrays[position].axes = axes.clone());
        }
        let callee = self.callee(&source.callee);
        (Elemental { call: self.call_with(source, callee, args), ways, wide }, arrays)
    }

    fn may_be_absent(&self, value: &sema::Expr) -> bool {
        let own = self.symbols.attributes_of(value);
        value.designator().is_some() && (own.optional || own.is_movable())
    }

    /// If the array is absent, all its elements lie at a null address.
    fn optional_elements(&mut self, dummy: SymbolId, value: &sema::Expr) -> (Array, Way) {
        let form = self.form(dummy);
        let varying = Varying::of(form.varying == Varying::Type, form.ty == Type::Char);
        let whole = self.code.new_handle(Form { rank: value.rank, varying, is_packed: false, ..form });
        let zero = self.code.scalar(Expr::long(0).into());
        self.code.fill(&self.code.whole(whole.dope.place.clone()), &zero, None);
        let is_there = build::all(self.is_there(value));
        let (steps, ()) = self.capture(|this| {
            let object = this.object(value);
            this.point(&whole, &object)
        });
        self.code.when(is_there.clone(), |code| code.block.extend(steps));
        let array = self.code.whole(Place::of(whole.var).at(value.span));
        let Some(table) = whole.read_table() else { return (array, Way::Optional) };
        let handle = self.handle_for(dummy);
        self.code.set_dynamic(&handle, self.code.element_size_of(&whole), Some(table));
        let passed = self.code.keep("present", is_there);
        let passed = self.code.handle_argument(&handle, None, Some(passed));
        (array, Way::OptionalHandle(handle.dope, passed))
    }

    /// What an argument gives to each call.
    pub fn elements(&mut self, dummy: SymbolId, value: &sema::Expr, is_copied: bool) -> (Array, Way) {
        let is_polymorphic = self.symbols[dummy].attributes.polymorphic;
        let is_cloned = is_copied && value.ty.is_record();
        if !is_polymorphic && !is_cloned {
            let array = self.array(value);
            return (if is_copied { self.code.copy_of(&array) } else { array }, Way::Reference);
        }
        let copy = is_cloned.then(|| self.clone_of(value));
        let object = match copy {
            Some(copy) => self.object_in(&copy),
            None => self.object(value),
        };
        let array = self.code.whole(Place::of(object.view).at(value.span));
        if !is_polymorphic {
            return (array, Way::Reference);
        }
        let (handle, table) = (self.handle_for(dummy), self.table_of(&object));
        self.code.set_dynamic(&handle, object.size, Some(table));
        (array, Way::Handle(handle.dope))
    }

    pub fn elemental_statement(&mut self, source: &sema::Call, mask: Option<&Array>) {
        // In a defined assignment, the value may read the target.
        let reads = |value: &sema::Expr, target: &sema::Expr| {
            let root = |part: &sema::Expr| part.designator().map(sema::Designator::root);
            let is_pointed_to =
                |part: &sema::Expr| part.designator().is_some_and(|part| self.symbols.is_pointed_to(part));
            let may_read = |part: &sema::Expr| {
                matches!(part.kind, sema::ExprKind::Call(..))
                    || root(part) == root(target)
                    || is_pointed_to(part)
            };
            value.find(&may_read).is_some() || is_pointed_to(target)
        };
        let may_overlap = matches!(&source.args[..], [Actual::Reference(target), Actual::Reference(value)] if reads(value, target));
        let (elemental, arrays) = self.elemental(source, may_overlap);
        let axes = self.code.common_axes(&arrays.iter().collect::<Vec<_>>());
        self.code.for_each(&axes, |code, at| {
            code.masked(mask, at, |code| {
                let elements = arrays.iter().map(|array| array.at(code, at)).collect();
                let call = elemental.with(code, elements);
                code.emit_call(call);
            })
        });
    }

    pub fn elemental_function(
        &mut self,
        source: &sema::Call,
        ty: Type,
        length: Option<&sema::Expr>,
    ) -> Array {
        let ((elemental, arrays), pool) = (self.elemental(source, false), self.pool_for(ty));
        // The result's length may ask for those of the arguments, but not for their elements.
        let mut model = elemental.call.clone();
        for ((place, _), array) in elemental.ways.iter().zip(&arrays).filter(|_| length.is_some()) {
            let absent = Var::at("absent", array.ty, array.length.clone(), Vec::new(), Expr::long(0));
            let arg = match (array.rank(), array.ty) {
                (0, _) => {
                    let scalar = array.at(&mut self.code, &[]);
                    Way::Reference.argument(&mut self.code, scalar)
                }
                (_, Type::Char) => Arg::Text(Text::Place(Place::of(self.code.unit.vars.push(absent)))),
                _ => continue,
            };
            model.args[*place] = elemental.as_passed(&mut self.code, *place, arg);
        }
        let length = self.result_length(source, &model, length);
        let is_hidden = elemental.ways.iter().any(|(_, way)| matches!(way, Way::Optional));
        let result = self.code.elemental(ty, length.clone(), arrays, move |code, elements| {
            let call = elemental.with(code, elements);
            code.call_for("result", call, ty, length.clone(), pool.as_ref())
        });
        // A handle hides what a call reads, so no overlap with an assignment's variable could be seen.
        let mut dummies =
            source.interface(self.symbols).into_iter().flat_map(|own| own.dummies.iter().flatten());
        if is_hidden || dummies.any(|&dummy| self.symbols[dummy].attributes.polymorphic) {
            self.code.copy_of(&result)
        } else {
            result
        }
    }
}
