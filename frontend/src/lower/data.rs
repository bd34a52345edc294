//! Initial values: `DATA`, and those in type declarations.

use super::symbol::Role;
use super::*;
use oxyc_ir::limits::DATA_TRIPS;

/// The values of a list that are still to be given out, last first, each with its repeat count.
struct Supply {
    values: Vec<(u64, Value, Span)>,
    trips: u64,
}

impl<'a> Lowerer<'a> {
    pub(super) fn data_statements(&mut self) {
        for (declaration, _) in &self.tree.declarations {
            let ast::Declaration::Typed(_, _, entities) = declaration else { continue };
            for entity in entities {
                self.attempt(|this| this.initializer(entity));
            }
        }
        for set in &self.tree.data {
            self.attempt(|this| {
                let mut supply = this.supply(&set.values)?;
                set.objects.iter().try_for_each(|object| this.data_object(object, &mut supply))?;
                supply.used_up()
            });
            self.bindings.clear();
        }
    }

    fn initializer(&mut self, entity: &'a ast::Entity) -> Lowered<()> {
        let name = &entity.declarator.name;
        let id = self.symbol(name);
        let Some(initial) = &entity.initial else { return Ok(()) };
        if matches!(self.symbols[id].role, Role::Constant(_)) {
            return Ok(());
        }
        let var = self.variable(name)?;
        let (size, count) = match (&self.unit.vars[var], self.symbols[id].result) {
            (var @ Var { storage: Storage::Local, .. }, false) => {
                (var.element_bytes().unwrap_or(0), elements(var))
            }
            _ => {
                return fail(
                    name.span,
                    format!("`{}` cannot have an initial value", name.text),
                    "assign it instead",
                );
            }
        };
        let mut supply = match initial {
            ast::Initializer::Data(values) => self.supply(values)?,
            ast::Initializer::Value(value) => Supply::new(vec![(count, self.constant(value)?, value.span)]),
        };
        self.fill(var, 0, size, count, &mut supply, name.span)?;
        supply.used_up()
    }

    fn supply(&mut self, written: &'a [ast::DataValue]) -> Lowered<Supply> {
        let mut values = Vec::new();
        for ast::DataValue { repeat, value } in written {
            let count = repeat.as_ref().map_or(Ok(1), |repeat| self.constant_int(repeat))?;
            values.push((count.max(0) as u64, self.constant(value)?, value.span));
        }
        Ok(Supply::new(values))
    }

    fn data_object(&mut self, object: &'a ast::Expr, supply: &mut Supply) -> Lowered<()> {
        if let Some((items, counter, bounds)) = io::implied_do(object) {
            let mut limits = [0, 0, 1];
            for (limit, bound) in limits.iter_mut().zip(bounds) {
                *limit = self.constant_int(bound)?;
            }
            let [start, end, step] = limits.map(i128::from);
            if step == 0 {
                return fail(object.span, "the step of this loop is zero", "give a step that is not");
            }
            for trip in 0..(end - start + step) / step {
                supply.trips += 1;
                if supply.trips > DATA_TRIPS {
                    let message = format!("these implied loops make more than {DATA_TRIPS} trips");
                    return fail(object.span, message, "name the whole array, or assign it in a `DO` loop");
                }
                let index = fold::convert(Expr::long((start + trip * step) as i64), self.default_int());
                self.bindings.push((&counter.text, Value::Number(index)));
                items.iter().try_for_each(|item| self.data_object(item, supply))?;
                self.bindings.pop();
            }
            return Ok(());
        }
        let (id, offset, size) = self.fixed_part(object)?;
        let var = &self.unit.vars[id];
        let count = if object.as_name().is_some() { elements(var) } else { 1 };
        if offset < 0 || offset.saturating_add(size) as u64 > var.bytes().unwrap_or(0) && count > 0 {
            return fail(object.span, format!("this lies outside `{}`", var.name), "correct the subscripts");
        }
        self.fill(id, offset as u64, size as u64, count, supply, object.span)
    }

    /// Gives values to `count` consecutive elements of `size` bytes.
    fn fill(
        &mut self,
        var: VarId,
        mut offset: u64,
        size: u64,
        mut count: u64,
        supply: &mut Supply,
        span: Span,
    ) -> Lowered<()> {
        let (ty, id) = (self.unit.vars[var].ty, self.names[self.unit.vars[var].name.as_str()]);
        while count > 0 {
            let Some((left, value, at)) = supply.values.last_mut() else {
                return fail(
                    span,
                    "there are too few values for this",
                    "give one value for each variable and element",
                );
            };
            let run = count.min(*left);
            let value = match value {
                Value::Text(Text::Literal(bytes)) | Value::Hollerith(bytes) => {
                    Datum::Bytes(text::padded(bytes, size as i64, *at)?)
                }
                _ if ty == Type::Char => {
                    return fail(*at, "this is no string", "a character variable takes a string");
                }
                _ => match value.clone().coerce(ty, *at)?.kind {
                    ExprKind::Const(value) => Datum::Number(ty, value),
                    _ => return fail(*at, "this does not fit the variable's type", "give a smaller value"),
                },
            };
            let initial = &mut self.symbols[id].initial;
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
}

fn elements(var: &Var) -> u64 {
    var.dims.iter().fold(1, |count, dim| count.saturating_mul(dim.extent().unwrap_or(0)))
}

impl Supply {
    fn new(values: Vec<(u64, Value, Span)>) -> Supply {
        Supply { values: values.into_iter().rev().filter(|(count, ..)| *count > 0).collect(), trips: 0 }
    }

    fn used_up(&self) -> Lowered<()> {
        self.values.last().map_or(Ok(()), |(_, _, span)| {
            fail(
                *span,
                "there is no variable left for this value",
                "give one value for each variable and element",
            )
        })
    }
}
