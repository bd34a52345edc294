//! Calls, and their arguments.

use oxyc_ir::{Arg, Call, Callee, Expr, Field, Text, Type, VarId};

use super::lowerer::Lowerer;
use crate::builder::Value;
use crate::intrinsic::Operand;
use crate::sema::{self, Actual, Argument, Entity, Jump, Procedure};

/// A dummy procedure as an argument. A character function goes with the length that it came with.
pub fn pass_on(dummy: VarId, has_length: bool) -> Arg {
    Arg::Procedure(Callee::Dummy(dummy), has_length.then(|| Expr::field(dummy, Field::ElementBytes)))
}

impl Lowerer<'_> {
    pub fn callee(&mut self, procedure: Procedure) -> Callee {
        match procedure {
            Procedure::External(id) => Callee::External(self.symbols[id].linked_name().to_owned()),
            Procedure::Dummy(id) => Callee::Dummy(self.var(id)),
            Procedure::Intrinsic(specific, span) => Callee::External(self.stand_in_for(specific, span)),
        }
    }

    /// With no result yet.
    pub fn call(&mut self, call: &sema::Call) -> Call {
        let callee = self.callee(call.callee);
        let mut dummies =
            call.interface(self.symbols).into_iter().flat_map(|interface| interface.dummies.iter().flatten());
        let actual = |arg: &Actual| match (arg, dummies.next()) {
            (Actual::Reference(value), Some(&dummy)) if self.symbols[dummy].attributes.described => {
                self.described_argument(dummy, value)
            }
            _ => self.actual(arg),
        };
        let args = call.args.iter().map(actual).collect();
        self.call_with(call, callee, args)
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

    /// Runs a step in which the callee's scalar dummies stand for the arguments, as in the length of its result.
    pub fn as_callee<T>(&mut self, source: &sema::Call, call: &Call, step: impl FnOnce(&mut Self) -> T) -> T {
        let dummies = source.interface(self.symbols).into_iter().flat_map(|interface| &interface.dummies);
        let outer = self.values.clone();
        for (&dummy, arg) in dummies.flatten().zip(&call.args) {
            let Some(variable) = self.symbols[dummy].variable().filter(|variable| variable.dims.is_empty())
            else {
                continue;
            };
            let value = match arg.clone() {
                Arg::Ref(place) => Expr::load(variable.ty, place).into(),
                Arg::Temp(number) | Arg::Value(number) => number.into(),
                Arg::Text(text) => match variable.length.as_ref().and_then(sema::Expr::as_int) {
                    Some(length) => self.code.slice(text, Expr::long(1), Expr::long(length)).into(),
                    None => text.into(),
                },
                _ => continue,
            };
            self.values.insert(dummy, value);
        }
        let result = step(self);
        self.values = outer;
        result
    }

    /// Makes the call, with a temporary for its result.
    pub fn with_result(&mut self, source: &sema::Call, call: Call, ty: Type, length: Option<Expr>) -> Value {
        let name = match source.callee {
            Procedure::External(id) | Procedure::Dummy(id) => &self.symbols[id].name,
            Procedure::Intrinsic(specific, _) => specific.name,
        };
        self.code.call_for(name, call, ty, length)
    }

    fn procedure_arg(&mut self, procedure: Procedure, length: Option<&sema::Expr>) -> Arg {
        Arg::Procedure(self.callee(procedure), length.map(|length| self.number(length)))
    }

    pub fn actual(&mut self, actual: &Actual) -> Arg {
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
            Actual::Procedure(procedure, length) => self.procedure_arg(*procedure, length.as_ref()),
        }
    }

    fn by_reference(&mut self, value: &sema::Expr) -> Arg {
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
                Operand::Procedure(self.procedure_arg(*procedure, length.as_ref()))
            }
        };
        args.iter().map(|arg| arg.as_ref().map(&mut operand)).collect()
    }
}
