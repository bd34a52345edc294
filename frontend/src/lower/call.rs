//! Calls, and their arguments.

use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Dim, Expr, Field, Place, StmtKind, Storage, Text, Type, Var, VarId,
};

use super::lowerer::Lowerer;
use crate::builder::Value;
use crate::intrinsic::Operand;
use crate::sema::{self, Actual, Argument, Designator, Entity, Jump, Procedure};

/// A dummy procedure as an argument. A character function goes with the length that it came with.
pub fn pass_on(dummy: VarId, has_length: bool) -> Arg {
    Arg::Procedure(Callee::Dummy(dummy), has_length.then(|| Expr::field(dummy, Field::ElementBytes)))
}

impl Lowerer<'_> {
    fn callee(&mut self, procedure: Procedure) -> Callee {
        match procedure {
            Procedure::External(id) => Callee::External(self.symbols[id].linked_name().to_owned()),
            Procedure::Dummy(id) => Callee::Dummy(self.var(id)),
            Procedure::Intrinsic(specific, span) => Callee::External(self.stand_in_for(specific, span)),
        }
    }

    /// With no result yet.
    pub fn call(&mut self, call: &sema::Call) -> Call {
        let callee = self.callee(call.callee);
        let mut args: Vec<_> = call.args.iter().map(|arg| self.actual(arg)).collect();
        if let Procedure::External(id) = call.callee {
            args.extend(self.symbols[id].captures.iter().flat_map(|&captured| self.lend(captured)));
        }
        Call { callee, args, result: None }
    }

    pub fn call_statement(&mut self, call: &sema::Call, exits: &[Jump]) {
        let call = self.call(call);
        let result = (!exits.is_empty()).then(|| self.code.unit.new_temporary("exit", Type::INT));
        self.code.emit(StmtKind::Call(Call { result, ..call }));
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
        let result = match length {
            Some(length) => self.code.text_temporary(name, length),
            None => self.code.unit.new_temporary(name, ty),
        };
        self.code.emit(StmtKind::Call(Call { result: Some(result), ..call }));
        self.code.read(Place::of(result))
    }

    fn procedure_arg(&mut self, procedure: Procedure, length: Option<&sema::Expr>) -> Arg {
        Arg::Procedure(self.callee(procedure), length.map(|length| self.number(length)))
    }

    fn actual(&mut self, actual: &Actual) -> Arg {
        match actual {
            Actual::Reference(value) => self.by_reference(value),
            Actual::Value(value) => Arg::Value(self.number(value)),
            // The callee reads it as whole words.
            Actual::Hollerith(bytes) => {
                Arg::Bytes(crate::builder::padded(bytes, bytes.len().next_multiple_of(8) as i64))
            }
            Actual::Procedure(procedure, length) => self.procedure_arg(*procedure, length.as_ref()),
            Actual::Elemental(array, value) => Arg::Ref(self.elemental_copy(array, value)),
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

    /// A vector that has the value for each element of an array.
    fn elemental_copy(&mut self, array: &Designator, value: &sema::Expr) -> Place {
        let sema::ExprKind::Intrinsic(function, _) = value.kind else {
            unreachable!("only an intrinsic is elemental")
        };
        let source = self.place(array);
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(self.code.element_count(&source)) }];
        let copy = Var { dims, storage: Storage::Automatic, ..Var::temporary(function.name, value.ty) };
        let (copy, index) =
            (self.code.unit.vars.push(copy), self.code.unit.new_temporary("index", Type::LONG));
        self.code.emit(StmtKind::Allocate(copy));
        self.code.set(index, Expr::long(0));
        let (loops, element) = self.code.open_loops(self.code.all_elements(source.at(self.code.span)));
        let outer = self.values.insert(array.symbol, self.code.read(element));
        let value = self.number(value);
        self.values.extend(outer.map(|element| (array.symbol, element)));
        self.code.set(index, Expr::binary(BinaryOp::Add, self.code.unit.load(index), Expr::long(1)));
        self.code.emit(StmtKind::Assign(Place::element(copy, vec![self.code.unit.load(index)]), value));
        self.code.close_loops(loops);
        Place::of(copy)
    }

    /// The arguments of an intrinsic.
    pub fn operands(&mut self, args: &[Option<Argument>]) -> Vec<Option<Operand>> {
        let mut operand = |arg: &Argument| match arg {
            Argument::Value(value) => Operand::Value(self.value(value)),
            Argument::Variable(string) if string.ty == Type::Char => Operand::Value(self.text(string).into()),
            Argument::Variable(variable) => Operand::Variable(self.variable(variable)),
            Argument::Elements(array) => Operand::Elements(self.elements(array)),
            Argument::Procedure(procedure, length) => {
                Operand::Procedure(self.procedure_arg(*procedure, length.as_ref()))
            }
        };
        args.iter().map(|arg| arg.as_ref().map(&mut operand)).collect()
    }
}
