//! Works out arrays of constants, and defines named ones.

use std::sync::Arc;

use oxyc_ir::limits::CONSTANT_ELEMENTS;
use oxyc_ir::source::Span;
use oxyc_ir::{Text, Type};

use super::constant::from_value;
use super::expression::scalar;
use super::failure::{Checked, fail};
use super::resolver::{Declared, Resolver};
use crate::builder::{Array, ConstantArray, Pick, Value, padded, progression};
use crate::intrinsic::Operand;
use crate::sema::expr::{Argument, Designator, Entries, Expr, ExprKind, Subscript};
use crate::sema::ids::SymbolId;
use crate::syntax::ast;

/// An array of more elements is left to the program, unless it must be a constant.
const MOST_FOLDED: i64 = 1 << 12;

impl<'a> Resolver<'a> {
    pub fn is_small(&mut self, expr: &Expr) -> bool {
        let is_listed =
            matches!(&expr.kind, ExprKind::Constructor(items, _) if items.len() as i64 > MOST_FOLDED);
        expr.rank == 0
            || is_listed
            || self
                .element_count(expr)
                .ok()
                .and_then(|size| size.as_int())
                .is_none_or(|size| size <= MOST_FOLDED)
    }

    /// The value of an expression of any rank, if it can be worked out.
    pub fn constant_array(&mut self, expr: &Expr) -> Option<Arc<ConstantArray>> {
        let (ty, rank) = (expr.ty, expr.rank);
        let array = match &expr.kind {
            ExprKind::ConstantArray(array) => return Some(array.clone()),
            ExprKind::Constructor(items, length) => {
                let mut values = Vec::new();
                self.gather(items, &mut values)?;
                let first = values.first().and_then(|first| self.scratch.type_and_length(first).1?.as_int());
                let is_index = |part: &Expr| matches!(part.kind, ExprKind::Associate(_));
                let length = match length {
                    // That of the first value may name the indices around it.
                    Some(length) => Some(self.evaluate_int(length).or(length.find(&is_index).and(first))?),
                    None => None,
                };
                for value in &mut values {
                    if let (Value::Text(Text::Literal(bytes)), Some(length)) = (value, length) {
                        *bytes = padded(bytes, length);
                    }
                }
                Some(ConstantArray {
                    ty,
                    length,
                    is_ucs4: false,
                    dims: vec![(1, values.len() as i64)],
                    values,
                })
            }
            ExprKind::Part(array, subscripts) => {
                let array = self.constant_operand(array)?;
                let picks = subscripts
                    .iter()
                    .map(|subscript| self.constant_pick(subscript))
                    .collect::<Option<_>>()?;
                self.scratch.interpret(|code| code.pick(&array, picks))
            }
            ExprKind::Extent(array, dim) => {
                let extent = self.constant_operand(array)?.axes[*dim].extent();
                self.scratch.interpret(|code| code.scalar(extent.into()))
            }
            ExprKind::Operation(operation, operands) => {
                let operands =
                    operands.iter().map(|operand| self.constant_operand(operand)).collect::<Option<_>>()?;
                self.scratch.interpret(|code| code.apply_to_each(*operation, ty, operands))
            }
            ExprKind::Intrinsic(function, args) => {
                let operand = |arg: &Option<Argument>| match arg {
                    None => Some(None),
                    Some(Argument::Value(scalar)) if scalar.rank == 0 => {
                        Some(Some(Operand::Value(self.run(scalar)?)))
                    }
                    Some(Argument::Value(array)) => Some(Some(Operand::Array(self.constant_operand(array)?))),
                    Some(_) => None,
                };
                let operands = args.iter().map(operand).collect::<Option<_>>()?;
                self.scratch.interpret(|code| function.expand_array(code, ty, rank, operands))
            }
            _ => None,
        };
        array.map(Arc::new)
    }

    fn constant_operand(&mut self, expr: &Expr) -> Option<Array> {
        if expr.rank > 0 {
            return self.constant_array(expr).as_ref().map(Array::constant);
        }
        self.run(expr).map(|value| self.scratch.scalar(value))
    }

    fn constant_pick(&mut self, subscript: &Subscript) -> Option<Pick> {
        let parts = match subscript {
            Subscript::Index(index) => return self.constant_operand(index).map(Pick::Index),
            Subscript::Triplet(parts) => parts,
        };
        let mut range = [None, None, None];
        for (value, part) in range.iter_mut().zip(&**parts) {
            if let Some(part) = part {
                *value = Some(self.evaluate(part)?.number());
            }
        }
        Some(Pick::Triplet(range))
    }

    fn gather(&mut self, items: &[Entries], values: &mut Vec<Value>) -> Option<()> {
        for item in items {
            match item {
                Entries::Value(scalar) if scalar.rank == 0 && self.scratch.must_fold => {
                    values.push(self.run(scalar)?)
                }
                Entries::Value(scalar) if scalar.rank == 0 => values.push(self.evaluate(scalar)?),
                Entries::Value(array) => values.extend_from_slice(&self.constant_array(array)?.values),
                Entries::ImpliedDo(range, inner) => {
                    let [start, end, step] = range.bounds.each_ref().map(|bound| self.evaluate_int(bound));
                    let (start, step) = (start?, step?);
                    let trips = end?.checked_sub(start)?.checked_add(step)?.checked_div(step)?;
                    for trip in 0..Some(trips).filter(|&trips| trips <= CONSTANT_ELEMENTS)? {
                        self.indices.push((range.index, start + trip * step));
                        let gathered = self.gather(inner, values);
                        self.indices.pop();
                        gathered?;
                    }
                }
            }
        }
        (values.len() as i64 <= CONSTANT_ELEMENTS).then_some(())
    }

    /// An element or a section of a named constant.
    pub fn constant_part(
        &mut self,
        name: &ast::Name,
        array: Expr,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<Expr> {
        let id = self.symbol(name);
        self.check_rank(id, list.len(), span)?;
        let subscripts = self.subscripts(list)?;
        let dims = match &array.kind {
            ExprKind::ConstantArray(constant) => constant.dims.clone(),
            _ => Vec::from_iter(self.constant_extent(&array, 0).map(|extent| (1, extent))),
        };
        for (subscript, &(lower, extent)) in subscripts.iter().zip(&dims) {
            if let Subscript::Index(index) = subscript
                && index.as_int().is_some_and(|index| !(lower..lower + extent).contains(&index))
            {
                let help = format!("its bounds here are {lower} and {}", lower + extent - 1);
                return fail(index.span, format!("this lies outside `{}`", name.text), help);
            }
        }
        if let (ExprKind::Constructor(items, _), [Subscript::Index(index)]) = (&array.kind, &subscripts[..])
            && let Some(Entries::Value(record)) = index.as_int().map(|index| &items[index as usize - 1])
        {
            return Ok(Expr { span, ..record.clone() });
        }
        let (ty, rank) = (array.ty, subscripts.iter().map(Subscript::rank).sum());
        Ok(self.folded(Expr { ty, rank, kind: ExprKind::Part(array.into(), subscripts), span }))
    }

    /// What a `PARAMETER` stands for, in its declared type and shape.
    pub fn constant_value(
        &mut self,
        id: SymbolId,
        declared: Declared<'a>,
        written: &'a ast::Expr,
    ) -> Checked<Expr> {
        if declared.ty.is_record() {
            if let Some(bounds) = self.pending(id).dims {
                return self.constant_records(declared.ty, bounds, written);
            }
            let value = self.value(written).and_then(|value| self.coerce(value, declared.ty))?;
            return self.static_value(value);
        }
        let value = self.operand(written).and_then(|value| self.as_constant(value))?;
        let value = self.conform(value, declared).and_then(|value| self.as_constant(value))?;
        let Some(bounds) = self.pending(id).dims else { return scalar(value) };
        let (name, span) = (self.symbols[id].name.clone(), value.span);
        let unlike = || {
            fail(span, format!("this does not have the shape of `{name}`"), "correct the value or the bounds")
        };
        let given = if let ExprKind::ConstantArray(array) = &value.kind { Some(array.clone()) } else { None };
        let mut dims = Vec::new();
        for (position, item) in bounds.iter().enumerate() {
            let dim = self.dim(item, true)?;
            let own = given.as_ref().and_then(|array| Some(array.dims.get(position)?.1));
            let extent = if dim.upper.is_some() { dim.extent().map(|extent| extent as i64) } else { own };
            match dim.lower.as_int().zip(extent) {
                Some(dim) if given.is_none() || (own == extent && value.rank == bounds.len()) => {
                    dims.push(dim)
                }
                None if dim.upper.is_some() => return Self::not_constant(item.span),
                _ => return unlike(),
            }
        }
        let size = dims.iter().try_fold(1i64, |size, dim| size.checked_mul(dim.1));
        let Some(size @ ..=CONSTANT_ELEMENTS) = size else {
            return fail(
                span,
                format!("a constant has at most {CONSTANT_ELEMENTS} elements"),
                "make it a variable",
            );
        };
        let values = match given {
            Some(array) => array.values.clone(),
            None => vec![self.evaluate(&value).expect("it is a constant"); size as usize],
        };
        let length = (value.ty == Type::Char).then(|| self.length_of(value.clone()).as_int()).flatten();
        let array =
            ConstantArray { ty: value.ty, length, is_ucs4: self.symbols.is_ucs4(&value), dims, values };
        Ok(Expr { rank: bounds.len(), kind: ExprKind::ConstantArray(array.into()), ..value })
    }

    /// The elements of a section whose subscripts are constant, in order.
    pub fn section_elements(&mut self, section: &Expr) -> Option<Vec<Expr>> {
        let ExprKind::Designator(array) = &section.kind else { return None };
        let mut elements = vec![Vec::new()];
        for (dim, subscript) in array.subscripts.iter().enumerate().filter(|_| section.rank > 0) {
            let declared = &self.var(array.symbol).dims[dim];
            let (lower, extent) = (declared.lower.as_int()?, declared.extent()? as i64);
            let range = [lower, lower + extent - 1, 1].map(oxyc_ir::Expr::long);
            let pick = self.constant_pick(subscript)?;
            let values = self.scratch.interpret(|code| code.pick(&progression(range), vec![pick]))?.values;
            let longer = |value: &Value| {
                let index = Subscript::Index(from_value(value.clone(), section.span));
                elements.iter().map(move |earlier| [&earlier[..], std::slice::from_ref(&index)].concat())
            };
            elements = values.iter().flat_map(longer).collect();
        }
        let element = |subscripts| {
            let designator = Designator { subscripts, ..array.clone() };
            Expr::scalar(section.ty, ExprKind::Designator(designator), section.span)
        };
        section.is_section().then(|| elements.into_iter().map(element).collect())
    }
}
