//! Calls that are made for each element of their arguments.

use oxyc_ir::{Arg, Call, Dope, Expr, ExprKind, Place};

use super::lowerer::Lowerer;
use super::ownership::address_of;
use crate::builder::{Array, Builder, Value};
use crate::sema::{self, Actual, Intent, SymbolId};

/// How an element becomes an argument.
#[derive(Clone)]
pub enum Way {
    Reference,
    Value,
    /// For a polymorphic dummy. The handle has all but the address.
    Handle(Dope),
}

impl Way {
    pub fn argument(&self, code: &mut Builder, element: Value) -> Arg {
        match (self, element) {
            (Way::Handle(dope), element) => {
                code.emit(dope.set_base(address_of(code, element)));
                Arg::Ref(dope.place.clone())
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
}

impl Elemental {
    fn with(&self, code: &mut Builder, elements: Vec<Value>) -> Call {
        let mut call = self.call.clone();
        for ((place, way), element) in self.ways.iter().zip(elements) {
            call.args[*place] = way.argument(code, element);
        }
        call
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
        let (mut args, mut arrays, mut ways) = (Vec::new(), Vec::new(), Vec::new());
        for (actual, &dummy) in source.args.iter().zip(dummies) {
            let own = self.symbols[dummy].attributes;
            let is_copied = own.copied || (copies_inputs && own.intent == Some(Intent::In));
            match actual {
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
        let callee = self.callee(&source.callee);
        (Elemental { call: self.call_with(source, callee, args), ways }, arrays)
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

    pub fn elemental_statement(&mut self, source: &sema::Call) {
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
            let elements = arrays.iter().map(|array| array.at(code, at)).collect();
            let call = elemental.with(code, elements);
            code.emit_call(call);
        });
    }

    pub fn elemental_function(
        &mut self,
        source: &sema::Call,
        ty: oxyc_ir::Type,
        length: Option<Expr>,
    ) -> Array {
        let ((elemental, arrays), pool) = (self.elemental(source, false), self.pool_for(ty));
        let result = self.code.elemental(ty, length.clone(), arrays, move |code, elements| {
            let call = elemental.with(code, elements);
            code.call_for("result", call, ty, length.clone(), pool.as_ref())
        });
        // A handle hides what a call reads, so no overlap with an assignment's variable could be seen.
        let mut dummies =
            source.interface(self.symbols).into_iter().flat_map(|own| own.dummies.iter().flatten());
        if dummies.any(|&dummy| self.symbols[dummy].attributes.polymorphic) {
            self.code.copy_of(&result)
        } else {
            result
        }
    }
}
