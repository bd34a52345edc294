//! Initial values: `DATA`, and those in type declarations.

use oxyc_ir::limits::DATA_TRIPS;
use oxyc_ir::source::Span;
use oxyc_ir::{Datum, Initial, Type};

use super::constant::from_value;
use super::convert::check_constant_length;
use super::failure::{Checked, fail, not_built};
use super::resolver::Resolver;
use super::written::implied_do;
use crate::builder::padded;
use crate::sema::expr::{Constant, Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::scope::ScopeKind;
use crate::sema::symbol::{Entity, Storage};
use crate::sema::unit::{Referent, Role};
use crate::syntax::ast;
use crate::types::INTEGER;

/// What a `DATA` statement gives values to.
enum Object {
    Variable(Expr),
    ImpliedDo { index: SymbolId, bounds: Vec<Expr>, objects: Vec<Object>, span: Span },
}

/// The values of a list that are still to be given out, last first, each with its repeat count.
struct Supply {
    values: Vec<(u64, Expr)>,
    trips: u64,
}

impl<'a> Resolver<'a> {
    pub fn data_statements(&mut self, specification: &'a ast::Specification) {
        for (declaration, span) in &specification.declarations {
            let ast::Declaration::Typed(_, _, entities) = declaration else { continue };
            for entity in entities {
                self.attempt_at(*span, |this| this.initializer(entity));
            }
        }
        for (set, span) in &specification.data {
            self.attempt_at(*span, |this| {
                let mut supply = this.supply(&set.values)?;
                for written in &set.objects {
                    let object = this.object(written)?;
                    this.initialise(&object, &mut supply)?;
                }
                supply.used_up()
            });
            self.indices.clear();
        }
    }

    fn initializer(&mut self, entity: &'a ast::Entity) -> Checked<()> {
        let name = &entity.declarator.name;
        let Some(initial) = &entity.initial else { return Ok(()) };
        let id = self.symbol(name);
        if matches!(self.symbols[id].entity, Entity::Constant(_)) {
            return Ok(());
        }
        if !self.symbols[id].attributes.callable {
            self.use_as_variable(id, name.span)?;
        }
        let variable = self.var(id);
        let attributes = self.symbols[id].attributes;
        if variable.storage != Storage::Local
            || attributes.result
            || attributes.dummy
            || attributes.allocatable
        {
            return fail(
                name.span,
                format!("`{}` cannot have an initial value", name.text),
                "assign it instead",
            );
        }
        if let (ast::Initializer::Target(target), true) = (initial, attributes.pointer || attributes.callable)
        {
            // Static storage starts as zeros.
            self.symbols[id].attributes.saved = true;
            return self
                .null(target)?
                .map_or_else(|| not_built(target.span, "an initial target is"), |_| Ok(()));
        }
        if attributes.pointer || attributes.callable {
            return fail(name.span, "a pointer has no initial value", "write `=> NULL()`");
        }
        if variable.ty.is_record() {
            let ast::Initializer::Value(value) = initial else {
                return not_built(name.span, "`DATA` for a derived type is");
            };
            let value = self.operand(value).and_then(|value| self.component_value(id, value))?;
            let value = self.static_value(value)?;
            (self.var_mut(id).initial, self.symbols[id].attributes.saved) = (self.image(id, &value)?, true);
            return Ok(());
        }
        let (size, count) = (variable.element_bytes().unwrap_or(0), variable.elements().unwrap_or(0));
        let mut supply = match initial {
            ast::Initializer::Data(values) => self.supply(values)?,
            ast::Initializer::Target(target) => return self.misuse(id, target.span, "a pointer"),
            ast::Initializer::Value(value) => {
                let (variable, value) =
                    (self.designate(Designator::whole(id, name.span)), self.operand(value)?);
                self.check_assignable(&variable, &value)?;
                let value = self.as_constant(value)?;
                Supply::new(match &value.kind {
                    ExprKind::ConstantArray(array) => array
                        .values
                        .iter()
                        .map(|element| (1, from_value(element.clone(), value.span)))
                        .collect(),
                    _ => vec![(count, value)],
                })
            }
        };
        self.fill(id, 0, size, count, &mut supply, name.span)?;
        supply.used_up()
    }

    fn supply(&mut self, written: &'a [ast::DataValue]) -> Checked<Supply> {
        let mut values = Vec::new();
        for ast::DataValue { repeat, value } in written {
            let count = repeat.as_ref().map_or(Ok(1), |repeat| self.constant_int(repeat))?;
            if self.null(value)?.is_some() {
                return not_built(value.span, "`DATA` for a pointer is");
            }
            if self.is_constructor(value) {
                return not_built(value.span, "`DATA` for a derived type is");
            }
            values.push((count.max(0) as u64, self.constant(value)?));
        }
        Ok(Supply::new(values))
    }

    fn object(&mut self, written: &'a ast::Expr) -> Checked<Object> {
        let Some((items, name, bounds)) = implied_do(written) else {
            return self.target(written).map(Object::Variable);
        };
        let bounds = bounds.map(|bound| self.number(bound, INTEGER)).collect::<Checked<_>>()?;
        let scope = self.symbols.add_scope(ScopeKind::ImpliedDo, Some(self.at.scope));
        let index = self.symbols.declare(scope, &name.text, name.span);
        self.symbols[index].entity = Entity::Associate(self.options.default_int());
        self.record(Referent::Symbol(index), Role::Listed, name.span);
        let objects =
            self.within(scope, |this| items.iter().map(|item| this.object(item)).collect::<Checked<_>>())?;
        Ok(Object::ImpliedDo { index, bounds, objects, span: written.span })
    }

    fn initialise(&mut self, object: &Object, supply: &mut Supply) -> Checked<()> {
        let (index, bounds, objects, span) = match object {
            Object::Variable(part) => return self.initialise_part(part, supply),
            Object::ImpliedDo { index, bounds, objects, span } => (*index, bounds, objects, *span),
        };
        let mut limits = [0, 0, 1];
        for (limit, bound) in limits.iter_mut().zip(bounds) {
            *limit = self.evaluate_int(bound).map_or_else(|| Self::not_constant(bound.span), Ok)?;
        }
        let [start, end, step] = limits.map(i128::from);
        if step == 0 {
            return fail(span, "the step of this loop is zero", "give a step that is not");
        }
        for trip in 0..(end - start + step) / step {
            supply.trips += 1;
            if supply.trips > DATA_TRIPS {
                let message = format!("these implied loops make more than {DATA_TRIPS} trips");
                return fail(span, message, "name the whole array, or assign it in a `DO` loop");
            }
            self.indices.push((index, (start + trip * step) as i64));
            objects.iter().try_for_each(|object| self.initialise(object, supply))?;
            self.indices.pop();
        }
        Ok(())
    }

    fn initialise_part(&mut self, part: &Expr, supply: &mut Supply) -> Checked<()> {
        if part.find(&|inner| inner.ty.is_record()).is_some() {
            return not_built(part.span, "`DATA` for a derived type is");
        }
        if let Some(elements) = self.section_elements(part) {
            return elements.iter().try_for_each(|element| self.initialise_part(element, supply));
        }
        let (id, offset, size) = self.fixed_part(part)?;
        let variable = self.var(id);
        let count = if part.rank > 0 { variable.elements().unwrap_or(0) } else { 1 };
        if offset < 0 || offset.saturating_add(size) as u64 > variable.bytes().unwrap_or(0) && count > 0 {
            return fail(
                part.span,
                format!("this lies outside `{}`", self.symbols[id].name),
                "correct the subscripts",
            );
        }
        self.fill(id, offset as u64, size as u64, count, supply, part.span)
    }

    /// Gives values to `count` consecutive elements of `size` bytes.
    fn fill(
        &mut self,
        id: SymbolId,
        mut offset: u64,
        size: u64,
        mut count: u64,
        supply: &mut Supply,
        span: Span,
    ) -> Checked<()> {
        while count > 0 {
            let Some((left, value)) = supply.values.last_mut() else {
                return fail(
                    span,
                    "there are too few values for this",
                    "give one value for each variable and element",
                );
            };
            let length = Expr::int(Type::LONG, size as i64, span);
            let value = self.in_kind(value.clone(), self.symbols[id].attributes.ucs4, Some(length));
            let (run, value) = (count.min(*left), self.datum(&value, self.var(id).ty, size)?);
            let initial = &mut self.var_mut(id).initial;
            match initial.last_mut() {
                Some(last) if last.value == value && last.offset + last.count * size == offset => {
                    last.count += run
                }
                _ => initial.push(Initial { offset, count: run, value }),
            }
            (offset, count, *left) = (offset + run * size, count - run, *left - run);
            if *left == 0 {
                supply.values.pop();
            }
        }
        Ok(())
    }

    /// A constant as an element of that type and size holds it.
    pub fn datum(&mut self, value: &Expr, ty: Type, size: u64) -> Checked<Datum> {
        match value.as_constant() {
            Some(Constant::String(bytes) | Constant::Ucs4(bytes) | Constant::Hollerith(bytes)) => {
                check_constant_length(size as i64, value.span)
                    .map(|()| Datum::Bytes(padded(bytes, size as i64)))
            }
            _ if ty == Type::Char => {
                fail(value.span, "this is no string", "a character variable takes a string")
            }
            _ => match self.coerce(value.clone(), ty)?.as_constant() {
                Some(&Constant::Number(number)) => Ok(Datum::Number(ty, number)),
                _ => fail(value.span, "this does not fit the variable's type", "give a smaller value"),
            },
        }
    }
}

impl Supply {
    fn new(values: Vec<(u64, Expr)>) -> Supply {
        Supply { values: values.into_iter().rev().filter(|(count, ..)| *count > 0).collect(), trips: 0 }
    }

    fn used_up(&self) -> Checked<()> {
        self.values.last().map_or(Ok(()), |(_, value)| {
            fail(
                value.span,
                "there is no variable left for this value",
                "give one value for each variable and element",
            )
        })
    }
}
