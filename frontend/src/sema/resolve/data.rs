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
use crate::sema::stmt::StmtKind;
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
        // As in gfortran, the first value stands where two are given.
        for (set, span) in specification.data.iter().rev() {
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
        if let (ast::Initializer::Target(written), true) =
            (initial, attributes.pointer || attributes.callable)
        {
            let target = match attributes.callable {
                true => self.procedure_target(written)?,
                false => self.data_target(id, written, false)?,
            };
            let pointer = self.designate(Designator::whole(id, name.span));
            return self.aim(pointer, target);
        }
        if attributes.pointer || attributes.callable {
            return fail(name.span, "a pointer has no initial value", "write `=> NULL()`");
        }
        if let (ast::Initializer::Value(value), true) = (initial, variable.ty.is_record()) {
            let value = self.operand(value).and_then(|value| self.component_value(id, value))?;
            return self.static_value(value).and_then(|value| self.give_record(id, value));
        }
        let count = variable.elements().unwrap_or(0);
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
        let whole = self.designate(Designator::whole(id, name.span));
        self.initialise_part(&whole, &mut supply)?;
        supply.used_up()
    }

    fn supply(&mut self, written: &'a [ast::DataValue]) -> Checked<Supply> {
        let mut values = Vec::new();
        for ast::DataValue { repeat, value } in written {
            let count = repeat.as_ref().map_or(Ok(1), |repeat| self.constant_int(repeat))?;
            let value = if self.null(value)?.is_some() {
                Expr::scalar(Type::LONG, ExprKind::Null, value.span)
            } else if let Some(target) = self.reference(value)? {
                target
            } else {
                let value = self.value(value)?;
                self.static_value(value)?
            };
            values.push((count.max(0) as u64, value));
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
        let designator = part.designator().expect("it is a reference");
        if designator.parent.is_some() {
            self.give_default(designator.root())?;
        }
        if self.symbols.attributes_of(part).pointer {
            let target = supply.take(1, part.span)?.1;
            if !matches!(target.kind, ExprKind::Null) {
                self.check_fits(designator.symbol, &target, false)?;
            }
            return self.aim(part.clone(), target);
        }
        let start = self.symbols[designator.root()].start.iter().flat_map(|start| &start.statements);
        if start
            .into_iter()
            .any(|stmt| matches!(&stmt.kind, StmtKind::Assign(whole, _) if whole.as_whole().is_some()))
        {
            return not_built(part.span, "`DATA` for a type that has a default target is");
        }
        if let Some(elements) = self.section_elements(part) {
            return elements.iter().try_for_each(|element| self.initialise_part(element, supply));
        }
        let (id, offset, size) = self.fixed_part(part)?;
        let variable = self.var(id);
        let count = if part.rank > 0 { self.var(designator.symbol).elements().unwrap_or(0) } else { 1 };
        if offset < 0 || offset.saturating_add(size) as u64 > variable.bytes().unwrap_or(0) && count > 0 {
            return fail(
                part.span,
                format!("this lies outside `{}`", self.symbols[id].name),
                "correct the subscripts",
            );
        }
        if !part.ty.is_record() {
            return self.fill(id, part, offset as u64, size as u64, count, supply);
        }
        for element in 0..count {
            let value = supply.take(1, part.span)?.1;
            let value = self.coerce(value, part.ty).and_then(|value| self.static_value(value))?;
            let Some(image) = self.image_of(part.ty, size as u64, 1, &value)? else {
                return not_built(value.span, "such a value in `DATA` is");
            };
            let start = offset as u64 + element * size as u64;
            self.var_mut(id)
                .initial
                .extend(image.into_iter().map(|each| Initial { offset: start + each.offset, ..each }));
        }
        Ok(())
    }

    /// Gives values to `count` consecutive elements of `size` bytes.
    fn fill(
        &mut self,
        id: SymbolId,
        part: &Expr,
        mut offset: u64,
        size: u64,
        mut count: u64,
        supply: &mut Supply,
    ) -> Checked<()> {
        while count > 0 {
            let (run, value) = supply.take(count, part.span)?;
            let length = Expr::int(Type::LONG, size as i64, part.span);
            let value =
                self.in_kind(Self::require_constant(value)?, self.symbols.is_ucs4(part), Some(length));
            let value = self.datum(&value, part.ty, size)?;
            let initial = &mut self.var_mut(id).initial;
            match initial.last_mut() {
                Some(last) if last.value == value && last.offset + last.count * size == offset => {
                    last.count += run
                }
                _ => initial.push(Initial { offset, count: run, value }),
            }
            (offset, count) = (offset + run * size, count - run);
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

    /// The next value for a variable, and how many of it there are, up to some number.
    fn take(&mut self, most: u64, span: Span) -> Checked<(u64, Expr)> {
        let Some((left, value)) = self.values.pop() else {
            return fail(
                span,
                "there are too few values for this",
                "give one value for each variable and element",
            );
        };
        self.values.extend((left > most).then(|| (left - most, value.clone())));
        Ok((left.min(most), value))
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
