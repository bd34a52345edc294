//! Array expressions. Their scalar parts are emitted at once, and their elements when a statement asks for them.

use oxyc_ir::{Arg, Block, Dim, Expr, Place, Text, Type, Var};

use super::lowerer::Lowerer;
use crate::builder::{Array, Pick, Value, record_place};
use crate::sema::{self, ExprKind, Subscript};

impl Lowerer<'_> {
    /// Of any rank.
    pub fn array(&mut self, expr: &sema::Expr) -> Array {
        if expr.rank > 0 {
            self.check_storage(expr);
        }
        match &expr.kind {
            _ if expr.rank == 0 => {
                let value = self.value(expr);
                self.code.scalar(value)
            }
            ExprKind::ConstantArray(constant) => Array::constant(constant),
            ExprKind::Constructor(items, length) => self.constructor(expr.ty, items, length.as_deref()),
            ExprKind::Designator(designator) if let Some(parent) = &designator.parent => {
                self.component_array(parent, designator)
            }
            ExprKind::Designator(designator) => {
                let variable = self.whole_variable(designator);
                let whole = self.code.whole(variable);
                self.pick(whole, &designator.subscripts)
            }
            ExprKind::Part(array, subscripts) => self.part(array, subscripts),
            ExprKind::Operation(operation, operands) => {
                let operands = operands.iter().map(|operand| self.array(operand)).collect();
                self.code.apply_to_each(*operation, expr.ty, operands)
            }
            ExprKind::Intrinsic(function, args) => self.intrinsic_array(function, args, expr.ty, expr.rank),
            ExprKind::Call(call, length) => self.array_call(call, expr, length.as_deref()),
            _ => unreachable!("no other expression is an array"),
        }
    }

    /// The array that a designator's subscripts pick from.
    pub fn whole_variable(&mut self, designator: &sema::Designator) -> Place {
        Place::of(self.var(designator.symbol)).at(designator.span)
    }

    pub fn part(&mut self, array: &sema::Expr, subscripts: &[Subscript]) -> Array {
        let whole = self.array(array);
        self.pick(whole, subscripts)
    }

    pub fn pick(&mut self, whole: Array, subscripts: &[Subscript]) -> Array {
        if subscripts.is_empty() {
            return whole;
        }
        let pick = |subscript: &Subscript| match subscript {
            Subscript::Index(index) => Pick::Index(self.array(index)),
            Subscript::Triplet(parts) => {
                Pick::Triplet(parts.each_ref().map(|part| part.as_ref().map(|part| self.number(part))))
            }
        };
        let picks = subscripts.iter().map(pick).collect();
        self.code.pick(&whole, picks)
    }

    pub fn assign_array(&mut self, target: &sema::Expr, value: &sema::Expr, mask: Option<&Array>) {
        if target.has_own_variable() {
            // No overlap could be seen.
            let (value, target) = (self.array(value), self.array(target));
            let (value, mask) = (self.code.copy_of(&value), mask.map(|mask| self.code.copy_of(mask)));
            return self.code.fill(&target, &value, mask.as_ref());
        }
        let (value, target) = (self.array(value), self.array(target));
        if self.symbols.has_deep_assignment(target.ty) {
            return self.assign_owners(&target, &value, mask);
        }
        let first = vec![Expr::long(0); target.rank()];
        let variable = match self.code.aside(|code| target.at(code, &first)).1 {
            Value::Text(text) => text.place().expect("it is a variable").var,
            number => record_place(number).var,
        };
        self.code.assign_array(variable, &target, &value, mask);
    }

    /// The variable of the IR that an assignment writes to.
    pub fn assigned_variable(&mut self, target: &sema::Expr) -> oxyc_ir::VarId {
        let mut path = target.designator().expect("it is a variable").path();
        let stored =
            path.find(|part| part.parent.is_none() || self.symbols[part.symbol].attributes.described);
        self.capture(|this| this.unsubscripted(stored.expect("it has a root"))).1.var
    }

    /// Whether it is all of a variable whose elements are known to lie one after another.
    pub fn is_plain_array(&self, array: &sema::Expr) -> bool {
        let own = self.symbols.attributes_of(array);
        let is_dense = own.allocatable && !own.optional && !own.polymorphic;
        matches!(array.kind, ExprKind::Designator(_))
            && (is_dense || (array.as_whole().is_some() && !own.described))
    }

    /// All of a variable, in storage that the runtime can take as it is. With the code that copies it back.
    pub fn plain_storage(&mut self, array: &sema::Expr) -> (Place, Block) {
        if array.rank == 0 || self.is_plain_array(array) {
            return (self.variable(array), Block::new());
        }
        let elements = self.array(array);
        let start = self.code.contiguous(&elements, array.designator().is_some());
        let dims = elements.axes.iter().map(|axis| Dim::new(axis.origin.clone(), axis.last())).collect();
        let whole = Var::at("packed", array.ty, elements.length, dims, self.code.address_of(&start));
        (Place::of(self.code.unit.vars.push(whole)).at(array.span), self.code.copy_back(start.var))
    }

    /// For a dummy of explicit shape or assumed size.
    pub fn array_argument(&mut self, actual: &sema::Expr) -> Arg {
        let start = if let ExprKind::ConstantArray(constant) = &actual.kind {
            self.code.constant_storage(constant)
        } else if let ExprKind::Designator(component) = &actual.kind
            && component.has_own_bounds()
            && !self.symbols[component.symbol].attributes.described
        {
            self.place(component)
        } else {
            let is_variable =
                actual.designator().map_or(self.symbols.attributes_of(actual).pointer, |variable| {
                    let is_input = self.symbols[variable.root()].attributes.intent == Some(sema::Intent::In);
                    !variable.has_vector() && (!is_input || self.symbols.is_pointed_to(variable))
                });
            let array = self.array(actual);
            let (pack, start) = self.code.aside(|code| code.contiguous(&array, is_variable));
            self.if_there(actual, pack, start)
        };
        if actual.ty == Type::Char { Arg::Text(Text::Place(start)) } else { Arg::Ref(start) }
    }
}
