//! Calls, and their arguments.

use oxyc_ir::{Arg, Call, Callee, Dim, Expr, Field, Place, Text, Type, Var, VarId};

use super::lowerer::Lowerer;
use crate::builder::{Operation, Value};
use crate::intrinsic::Operand;
use crate::sema::{self, Actual, Argument, Entity, ExprKind, Jump, Procedure, SymbolId};

/// A dummy procedure as an argument. A character function goes with the length that it came with.
pub fn pass_on(dummy: VarId, has_length: bool) -> Arg {
    Arg::Procedure(Callee::Dummy(dummy), has_length.then(|| Expr::field(dummy, Field::ElementBytes)))
}

/// A dummy that a unit only passes on. Its bounds might name dummies that the unit lacks, so only constant ones stay.
pub fn forwarded(shared: &Var) -> Var {
    let mut var = Var { distribution: None, ..shared.clone() };
    var.len = var.len.filter(|len| len.as_int().is_some());
    if var.dims.iter().any(|dim| dim.extent().is_none()) {
        var.dims = vec![Dim { lower: Expr::int(Type::INT, 1), upper: None }];
    }
    var
}

impl Lowerer<'_> {
    pub fn callee(&mut self, procedure: &Procedure) -> Callee {
        match *procedure {
            Procedure::External(id) => Callee::External(self.symbols[id].linked_name().to_owned()),
            Procedure::Dummy(id) if let Some(Arg::Procedure(actual, _)) = self.arguments.get(&id) => {
                actual.clone()
            }
            Procedure::Dummy(id) => Callee::Dummy(self.var(id)),
            Procedure::At(_, ref address) => {
                let address = self.number(address);
                self.callee_at(address)
            }
            Procedure::Intrinsic(specific, span) => Callee::External(self.stand_in_for(specific, span)),
        }
    }

    /// With no result yet.
    pub fn call(&mut self, call: &sema::Call) -> Call {
        let callee = self.callee(&call.callee);
        if let (Procedure::At(id, _), Callee::Dummy(pointer)) = (&call.callee, &callee) {
            self.code.check_address(self.code.unit.load(*pointer), &self.symbols[*id].name);
        }
        let mut dummies =
            call.interface(self.symbols).into_iter().flat_map(|interface| interface.dummies.iter().flatten());
        let args = call.args.iter().map(|arg| self.argument(arg, dummies.next().copied())).collect();
        self.call_with(call, callee, args)
    }

    pub fn argument(&mut self, actual: &Actual, dummy: Option<SymbolId>) -> Arg {
        let own = dummy.map(|dummy| self.symbols[dummy].attributes);
        if let Actual::Reference(value) = actual
            && own.is_some_and(|own| !own.optional && !own.is_movable())
        {
            self.check_storage(value);
        }
        let arg = match (actual, dummy) {
            (Actual::Reference(value), Some(dummy)) if self.symbols[dummy].attributes.described => {
                self.described_argument(dummy, value)
            }
            (Actual::Reference(value), Some(dummy)) if self.symbols[dummy].attributes.copied => {
                let copy = sema::Expr {
                    kind: ExprKind::Operation(Operation::Parentheses, vec![value.clone()]),
                    ty: value.ty,
                    rank: value.rank,
                    span: value.span,
                };
                self.by_address(value, &copy)
            }
            _ => self.actual(actual),
        };
        match actual {
            Actual::Reference(value)
                if self.symbols.is_ucs4(value) && own.is_none_or(|own| !own.deferred_length) =>
            {
                self.code.counted_in_characters(arg)
            }
            _ => arg,
        }
    }

    /// Adds what the callee takes from its host.
    pub fn call_with(&mut self, call: &sema::Call, callee: Callee, mut args: Vec<Arg>) -> Call {
        if let Procedure::External(id) = call.callee {
            args.extend(self.symbols[id].captures.iter().flat_map(|&captured| self.lend(captured)));
        }
        Call { callee, args, result: None }
    }

    pub fn call_statement(&mut self, call: &sema::Call, exits: &[Jump]) {
        let call = self.call(call);
        let result = (!exits.is_empty()).then(|| self.code.unit.new_temporary("exit", Type::INT));
        self.code.emit_call(Call { result, ..call });
        if let Some(result) = result {
            self.switch(self.code.unit.load(result), (1..).zip(exits.iter().copied()));
        }
    }

    pub fn function_call(&mut self, source: &sema::Call, ty: Type, length: Option<&sema::Expr>) -> Value {
        let call = self.call(source);
        let length = length.map(|length| self.as_callee(source, &call, |this| this.number(length)));
        self.with_result(source, call, ty, length)
    }

    /// Makes the call, with a temporary for its result.
    pub fn with_result(&mut self, source: &sema::Call, call: Call, ty: Type, length: Option<Expr>) -> Value {
        let name = source.callee.symbol().map_or("value", |id| &self.symbols[id].name);
        let pool = self.pool_for(ty);
        self.code.call_for(name, call, ty, length, pool.as_ref())
    }

    fn procedure_arg(&mut self, procedure: &Procedure, length: Option<&sema::Expr>) -> Arg {
        Arg::Procedure(self.passed_procedure(procedure), length.map(|length| self.number(length)))
    }

    fn actual(&mut self, actual: &Actual) -> Arg {
        match actual {
            Actual::Reference(array) if array.rank > 0 && !self.is_plain_array(array) => {
                self.array_argument(array)
            }
            Actual::Reference(value) => self.by_reference(value),
            Actual::Absent(ty) => self.code.unit.absent(*ty),
            Actual::Value(value) => Arg::Value(self.number(value)),
            // The callee reads it as whole words.
            Actual::Hollerith(bytes) => {
                Arg::Bytes(crate::builder::padded(bytes, bytes.len().next_multiple_of(8) as i64))
            }
            Actual::Procedure(procedure, length) => self.procedure_arg(procedure, length.as_ref()),
        }
    }

    /// The address of an object, or none if the argument that it comes from is absent.
    fn by_address(&mut self, actual: &sema::Expr, passed: &sema::Expr) -> Arg {
        let (steps, object) = self.capture(|this| this.object(passed));
        let place = self.if_there(actual, steps, Place::of(object.view).at(actual.span));
        if actual.ty == Type::Char { Arg::Text(Text::Place(place)) } else { Arg::Ref(place) }
    }

    fn by_reference(&mut self, value: &sema::Expr) -> Arg {
        let own = self.symbols.attributes_of(value);
        let is_copied = matches!(value.kind, ExprKind::Operation(..)) && self.symbols.owns_storage(value.ty);
        if own.described && (own.optional || value.designator().is_none()) || is_copied {
            return self.by_address(value, value);
        }
        let Some(designator) = value.designator() else {
            let is_users = |this: &Self, text: &Text| {
                text.place().is_some_and(|place| !this.code.unit.vars[place.var].temporary)
            };
            return match self.value(value) {
                Value::Text(text) if is_users(self, &text) => Arg::Text(self.code.copied(text)),
                Value::Text(text) => Arg::Text(text),
                Value::Number(number) => Arg::Temp(number),
            };
        };
        match self.symbols[designator.symbol].entity {
            // A later call has shown it to be one.
            Entity::DummyProcedure { has_length } => pass_on(self.var(designator.symbol), has_length),
            _ if value.ty == Type::Char => Arg::Text(self.text(value)),
            _ => Arg::Ref(self.place(designator)),
        }
    }

    /// The arguments of an intrinsic.
    pub fn operands(&mut self, args: &[Option<Argument>]) -> Vec<Option<Operand>> {
        let mut operand = |arg: &Argument| match arg {
            Argument::Value(array) if array.rank > 0 => Operand::Array(self.array(array)),
            Argument::Value(value) => Operand::Value(self.value(value)),
            Argument::Variable(string) if string.ty == Type::Char => Operand::Value(self.text(string).into()),
            Argument::Variable(variable) => Operand::Variable(self.variable(variable)),
            Argument::Procedure(procedure, length) => {
                Operand::Procedure(self.procedure_arg(procedure, length.as_ref()))
            }
        };
        args.iter().map(|arg| arg.as_ref().map(&mut operand)).collect()
    }
}
