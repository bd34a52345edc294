//! Values of derived types: their constructors, and their images as static data.

use std::collections::HashMap;

use oxyc_ir::limits::{CONSTANT_ELEMENTS, DATA_TRIPS};
use oxyc_ir::source::Span;
use oxyc_ir::{Initial, Type};

use super::constant::from_value;
use super::failure::{Checked, fail, not_built};
use super::resolver::Resolver;
use super::written::keyword;
use crate::builder::Operation;
use crate::sema::expr::{Designator, Entries, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::Dim;
use crate::syntax::ast;

impl<'a> Resolver<'a> {
    pub fn structure_constructor(&mut self, ty: Type, list: &'a [ast::Expr], span: Span) -> Checked<Expr> {
        if self.is_abstract(ty) {
            return fail(span, "no value can have an abstract type", "name a type that extends it");
        }
        let lineage: Vec<_> = self.symbols.ancestors(ty).collect();
        let own =
            |(depth, &ty): (usize, &Type)| self.symbols.components(ty).iter().skip(usize::from(depth > 0));
        let mut in_order =
            lineage.iter().rev().enumerate().flat_map(own).copied().collect::<Vec<_>>().into_iter();
        let mut values = HashMap::new();
        for item in list {
            let (word, written) = keyword(item);
            let member = word.map_or_else(|| in_order.next(), |word| self.find_component(ty, &word.text));
            let Some(member) = member.filter(|member| !values.contains_key(member)) else {
                let message = format!("`{}` has no component for this value", self.describe_type(ty));
                return fail(item.span, message, "give one value for each component");
            };
            values.insert(member, self.given_to(member, written)?);
        }
        let value = self.assemble(ty, &mut values, span)?;
        match values.values().map(|value| value.span).min() {
            Some(twice) => fail(twice, "the parent's value already gives this", "remove one of them"),
            None => Ok(value),
        }
    }

    fn describe_type(&self, ty: Type) -> &str {
        &self.symbols.type_of(ty).expect("it is a derived type").0.name
    }

    /// What a constructor gives to a component.
    fn given_to(&mut self, id: SymbolId, written: &'a ast::Expr) -> Checked<Expr> {
        let own = self.symbols[id].attributes;
        if own.callable {
            return self.procedure_target(written);
        } else if own.pointer || (own.allocatable && self.null(written)?.is_some()) {
            return self.data_target(id, written, false);
        }
        let value = self.operand(written)?;
        if own.allocatable && value.rank != self.symbols[id].rank {
            let message = format!("this has another rank than `{}`", self.symbols[id].name);
            return fail(value.span, message, "give an allocatable component its shape with its value");
        }
        self.component_value(id, value)
    }

    /// Takes the values of a type's components, and those of its parent's.
    fn assemble(&self, ty: Type, given: &mut HashMap<SymbolId, Expr>, span: Span) -> Checked<Expr> {
        let derived = self.symbols.derived(ty).expect("it is a derived type");
        let value = |(position, member): (usize, &SymbolId)| {
            let default = || match &derived.default {
                Some(Expr { kind: ExprKind::Structure(defaults), .. }) => defaults[position].clone(),
                _ => None,
            };
            match (given.remove(member), derived.parent.filter(|_| position == 0)) {
                (None, Some(parent)) => self.assemble(parent, given, span).map(Some),
                (value, _) if let Some(value) = value.clone().or_else(default) => Ok(Some(value)),
                _ => {
                    let message = format!("the component `{}` needs a value", self.symbols[*member].name);
                    fail(span, message, "give it one here, or a default in the type")
                }
            }
        };
        let values = self.symbols.components(ty).iter().enumerate().map(value).collect::<Checked<_>>()?;
        Ok(Expr::scalar(ty, ExprKind::Structure(values), span))
    }

    /// A value as it is assigned to a variable or a component.
    pub fn component_value(&mut self, id: SymbolId, value: Expr) -> Checked<Expr> {
        let target = self.designate(Designator::whole(id, value.span));
        self.assigned(&target, value)
    }

    /// A value that must be constant. Its parts are worked out, but for an array of records that is more than a list.
    pub fn static_value(&mut self, mut value: Expr) -> Checked<Expr> {
        let is_pointer = |id: &SymbolId| self.symbols[*id].attributes.pointer;
        let pointers: Vec<_> = self.symbols.components(value.ty).iter().map(is_pointer).collect();
        let parts: Vec<&mut Expr> = match &mut value.kind {
            ExprKind::Null | ExprKind::Entry(_) => return Ok(value),
            _ if !value.ty.is_record() => return self.as_constant(value),
            ExprKind::Structure(values) => values
                .iter_mut()
                .zip(pointers)
                .filter_map(|(part, is_pointer)| part.as_mut().filter(|_| !is_pointer))
                .collect(),
            ExprKind::Constructor(items, _) if items.iter().all(|item| matches!(item, Entries::Value(_))) => {
                items
                    .iter_mut()
                    .filter_map(|item| if let Entries::Value(part) = item { Some(part) } else { None })
                    .collect()
            }
            _ => {
                let varies = |part: &Expr| {
                    matches!(
                        part.kind,
                        ExprKind::Designator(Designator { parent: None, .. }) | ExprKind::Call(..)
                    )
                };
                return value.find(&varies).map(|part| part.span).map_or(Ok(value), Self::not_constant);
            }
        };
        for part in parts {
            *part = self.static_value(part.clone())?;
        }
        Ok(value)
    }

    /// A named constant that is an array of a derived type. If it is a constructor, that has one value for each element.
    pub fn constant_records(
        &mut self,
        ty: Type,
        bounds: &'a [ast::Expr],
        written: &'a ast::Expr,
    ) -> Checked<Expr> {
        let value = self.operand(written).and_then(|value| self.coerce(value, ty))?;
        let (value, mut elements) = (self.static_value(value)?, Vec::new());
        let dims = bounds.iter().map(|item| self.dim(item, true)).collect::<Checked<Vec<_>>>()?;
        if dims.iter().any(|dim| dim.lower.as_int() != Some(1)) || (value.rank == 0 && dims.len() != 1) {
            return not_built(written.span, "a constant array of a derived type with such bounds is");
        }
        let fits = |(position, dim): (usize, &Dim)| {
            self.constant_extent(&value, position)
                .zip(dim.extent())
                .is_none_or(|(own, wanted)| own as u64 == wanted)
        };
        let is_listed = list_elements(&value, &mut elements);
        if value.rank == 0 {
            elements = vec![value; dims[0].extent().unwrap_or(1).min(CONSTANT_ELEMENTS as u64) as usize];
        } else if value.rank != dims.len() || !dims.iter().enumerate().all(fits) {
            return fail(
                written.span,
                "this does not have the constant's shape",
                "correct the value or the bounds",
            );
        } else if !is_listed {
            return Ok(self.operation(Operation::Parentheses, ty, vec![value]));
        }
        let kind = ExprKind::Constructor(elements.into_iter().map(Entries::Value).collect(), None);
        Ok(Expr { ty, rank: 1, kind, span: written.span })
    }

    /// The data that give a variable or a component a static value, from its own start, if data can.
    pub fn image(&mut self, id: SymbolId, value: &Expr) -> Checked<Option<Vec<Initial>>> {
        let variable = self.var(id);
        self.image_of(
            variable.ty,
            variable.element_bytes().unwrap_or(0),
            variable.elements().unwrap_or(0),
            value,
        )
    }

    /// The same, for so many elements of some size.
    pub fn image_of(
        &mut self,
        ty: Type,
        size: u64,
        count: u64,
        value: &Expr,
    ) -> Checked<Option<Vec<Initial>>> {
        let mut elements = Vec::new();
        if matches!(value.kind, ExprKind::Null) {
            return Ok(Some(Vec::new()));
        } else if !list_elements(value, &mut elements) {
            return Ok(None);
        }

        let (mut image, repeats) = (Vec::new(), if value.rank == 0 { count } else { 1 });
        for (index, element) in (0..).zip(&elements) {
            let ExprKind::Structure(values) = &element.kind else {
                image.push(Initial {
                    offset: index * size,
                    count: repeats,
                    value: self.datum(element, ty, size)?,
                });
                continue;
            };
            let scope = self.symbols.type_of(ty).expect("it is a derived type").1.scope;
            let record = self.symbols.layouts.records.of(ty).expect("it is a record");
            let starts: Vec<_> = record.components.values().map(|component| component.offset).collect();
            let mut parts = Vec::new();
            for ((member, value), start) in
                self.symbols[scope].members.clone().into_iter().zip(values).zip(starts)
            {
                let Some(value) = value else { continue };
                let Some(own) = self.image(member, value)? else { return Ok(None) };
                parts.extend(own.into_iter().map(|part| Initial { offset: start + part.offset, ..part }));
            }
            if repeats.saturating_mul(parts.len() as u64) > DATA_TRIPS {
                return Ok(None);
            }
            for start in
                (index..index + repeats).map(|element| element * size).take_while(|_| !parts.is_empty())
            {
                image
                    .extend(parts.iter().map(|part| Initial { offset: start + part.offset, ..part.clone() }));
            }
        }
        image.retain(|part| part.count > 0);
        Ok(Some(image))
    }
}

/// The scalars of a static value, in order. Says whether they have all been worked out.
fn list_elements(value: &Expr, found: &mut Vec<Expr>) -> bool {
    match &value.kind {
        ExprKind::ConstantArray(array) => {
            found.extend(array.values.iter().map(|element| from_value(element.clone(), value.span)))
        }
        ExprKind::Constructor(items, _) => {
            return items
                .iter()
                .all(|item| matches!(item, Entries::Value(part) if list_elements(part, found)));
        }
        ExprKind::Constant(_) | ExprKind::Structure(_) => found.push(value.clone()),
        _ => return false,
    }
    true
}
