//! Expressions. The calls that one needs are emitted, and what is left has no side effects.

use oxyc_ir::{BinaryOp, Expr, Field, Intrinsic, Place, Side, Stmt, StmtKind, Text, Type, fold};

use super::lowerer::Lowerer;
use crate::builder::{Operation, Value, subscripted};
use crate::sema::{self, Constant, Designator, Entity, ExprKind, SymbolId};

impl<'a> Lowerer<'a> {
    pub fn value(&mut self, expr: &sema::Expr) -> Value {
        match &expr.kind {
            ExprKind::Constant(Constant::Number(number)) => Expr::constant(expr.ty, *number).into(),
            ExprKind::Constant(Constant::String(bytes) | Constant::Ucs4(bytes)) => {
                Text::Literal(bytes.clone()).into()
            }
            ExprKind::Constant(Constant::Hollerith(_) | Constant::Bits(_)) => {
                unreachable!("it has been given a type")
            }
            ExprKind::Designator(dummy) if self.stands_in(dummy) => self.values[&dummy.symbol].clone(),
            ExprKind::Length(dummy) if let Some(Value::Text(text)) = self.values.get(dummy) => {
                self.code.text_length(text).into()
            }
            ExprKind::Bound(id, ..) | ExprKind::Length(id) if let Some(local) = self.callees_local(*id) => {
                let declared = match expr.kind {
                    ExprKind::Bound(_, dim, Side::Lower) => Some(&local.dims[dim].lower),
                    ExprKind::Bound(_, dim, _) => local.dims[dim].upper.as_ref(),
                    _ => local.length.as_ref(),
                };
                fold::convert(self.number(declared.expect("a local has its size")), Type::LONG).into()
            }
            ExprKind::ConstantArray(_) | ExprKind::Constructor(..) => unreachable!("it is no scalar"),
            ExprKind::Part(array, subscripts) => self.part(array, subscripts).at(&mut self.code, &[]),
            ExprKind::Extent(array, dim) => self.array(array).axes[*dim].extent().into(),
            ExprKind::Operation(Operation::Length, operands) if operands[0].rank > 0 => {
                self.array(&operands[0]).element_bytes().into()
            }
            // Reading it needs no address.
            ExprKind::Designator(Designator { parent: Some(number), symbol, .. })
                if !number.ty.is_record() =>
            {
                let (number, is_real) = (self.number(number), self.component_id(*symbol).0 == 0);
                if is_real {
                    fold::convert(number, expr.ty)
                } else {
                    fold::intrinsic(expr.ty, Intrinsic::Imag, vec![number])
                }
                .into()
            }
            ExprKind::Designator(designator) => match (expr.ty, self.place(designator)) {
                (Type::Char, place) => Text::Place(place).into(),
                (ty, place) => Expr::load(ty, place).into(),
            },
            ExprKind::Present(dummy) => self.is_present(*dummy).into(),
            ExprKind::Lower(array, dim) => self.array(array).axes[*dim].origin.clone().into(),
            ExprKind::IsSet(whole) => self.handle_of(whole).dope.is_set().into(),
            ExprKind::Associated(pair) => self.is_associated(pair).into(),
            ExprKind::Null | ExprKind::At(..) => unreachable!("it is no value"),
            ExprKind::Address(variable) => {
                let view = self.object(variable).view;
                self.code.unit.descriptor(view).base().into()
            }
            ExprKind::Rank(dummy) => {
                let var = self.var(*dummy);
                self.code.rank_of(var).into()
            }
            ExprKind::IsContiguous(array) => {
                let object = self.object(array);
                self.has_packed_strides(&object).into()
            }
            ExprKind::Entry(procedure) => {
                let callee = self.passed_procedure(procedure);
                self.entry_of(callee).into()
            }
            ExprKind::Binding(object, number) => self.binding_of(object, *number).into(),
            ExprKind::IsType(object, kinship, ty) => self.is_type(object, *kinship, *ty).into(),
            ExprKind::IsTypeOf(pair, kinship) => self.is_type_of(pair, *kinship).into(),
            ExprKind::DynamicSize(object) => self.object(object).size.into(),
            ExprKind::Structure(values) => self.structure(expr.ty, values),
            ExprKind::Associate(id) => self.values[id].clone(),
            ExprKind::Bound(array, dim, side) => {
                if self.symbols[*array].attributes.is_movable() {
                    let handle = self.handle(*array);
                    self.code.check_address(handle.dope.base(), &handle.form.name);
                }
                Expr::field(self.var(*array), Field::Bound(*dim, *side)).into()
            }
            ExprKind::Length(string) => Expr::field(self.var(*string), Field::ElementBytes).into(),
            ExprKind::Operation(Operation::Binary(op @ (BinaryOp::And | BinaryOp::Or)), operands) => {
                self.short_circuit(*op, &operands[0], &operands[1]).into()
            }
            ExprKind::Operation(operation, operands) => {
                let operands = operands.iter().map(|operand| self.value(operand)).collect();
                self.code.apply(*operation, expr.ty, operands)
            }
            ExprKind::Call(..) if self.symbols.attributes_of(expr).described => {
                let var = self.handle_of(expr).var;
                self.code.read(Place::of(var).at(expr.span))
            }
            ExprKind::Call(call, length) => self.function_call(call, expr.ty, length.as_deref()),
            ExprKind::StatementFunction(function, args) => self.inline(*function, args),
            ExprKind::Intrinsic(function, args) => self.intrinsic_value(function, args, expr.ty),
        }
    }

    /// An automatic variable of a callee, which the shape of its result may ask about.
    fn callees_local(&self, id: SymbolId) -> Option<&'a sema::Variable> {
        let symbols = self.symbols;
        let is_callees = self.arguments.keys().any(|&dummy| symbols[dummy].scope == symbols[id].scope);
        symbols[id].variable().filter(|own| is_callees && own.storage == sema::Storage::Automatic)
    }

    /// Whether it is a callee's scalar dummy, for which an argument stands.
    fn stands_in(&self, designator: &Designator) -> bool {
        self.symbols[designator.symbol].rank == 0 && self.values.contains_key(&designator.symbol)
    }

    pub fn number(&mut self, expr: &sema::Expr) -> Expr {
        self.value(expr).number()
    }

    /// A whole array stands for all its elements.
    pub fn text(&mut self, expr: &sema::Expr) -> Text {
        match &expr.kind {
            ExprKind::Designator(designator) if !self.stands_in(designator) => {
                Text::Place(self.place(designator))
            }
            _ => self.value(expr).text(),
        }
    }

    /// Of a scalar, an element or a whole array.
    pub fn place(&mut self, designator: &Designator) -> Place {
        let whole = self.unsubscripted(designator);
        subscripted(whole, designator.parts().map(|index| self.number(index)).collect()).at(designator.span)
    }

    /// Of a variable that is no substring.
    pub fn variable(&mut self, variable: &sema::Expr) -> Place {
        self.place(variable.designator().expect("it is a variable"))
    }

    /// Calls on the right are made only if the left does not decide.
    fn short_circuit(&mut self, op: BinaryOp, left: &sema::Expr, right: &sema::Expr) -> Expr {
        let left = self.number(left);
        let (mut calls, right) = self.capture(|this| this.number(right));
        if calls.is_empty() {
            return fold::binary(op, left, right);
        }
        let outcome = self.code.unit.new_temporary("test", left.ty);
        self.code.set(outcome, left);
        calls.push(Stmt::new(self.code.span, StmtKind::Assign(Place::of(outcome), right)));
        let so_far = self.code.unit.load(outcome);
        let goes_on = if op == BinaryOp::And { so_far } else { fold::not(so_far) };
        self.code.emit(StmtKind::If(goes_on, calls, Vec::new()));
        self.code.unit.load(outcome)
    }

    fn inline(&mut self, function: SymbolId, args: &[sema::Expr]) -> Value {
        let Entity::StatementFunction(Some(function)) = &self.symbols[function].entity else {
            unreachable!("a statement function that is used has its body")
        };
        let evaluate = |arg| match self.value(arg) {
            Value::Number(number) => self.code.reusable(number).into(),
            text => text,
        };
        let values: Vec<Value> = args.iter().map(evaluate).collect();
        self.values.extend(function.dummies.iter().copied().zip(values));
        self.value(&function.body)
    }
}
