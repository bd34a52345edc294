//! Array sections, where they are allowed: as items of input and output, and in `MAXLOC` and its kin.

use super::*;

/// An array or a section of one: what is written, with the start, end and step of each range.
pub struct Elements {
    pub first: Place,
    ranges: Vec<(usize, [Expr; 3])>,
}

impl Elements {
    pub fn rank(&self) -> usize {
        self.ranges.len()
    }

    /// Of a vector: its number of elements, and the one so many places after its first.
    pub fn along(&self, places: Expr) -> (Expr, Place) {
        use BinaryOp::*;
        let (dim, [first, last, step]) = self.ranges[0].clone();
        let span = fold::binary(Add, fold::binary(Sub, last, first.clone()), step.clone());
        let mut element = self.first.clone();
        element.subscripts_mut()[dim] = fold::binary(Add, first, fold::binary(Mul, places, step.clone()));
        (fold::at_least_zero(fold::binary(Div, span, step)), element)
    }
}

impl<'a> Lowerer<'a> {
    /// Whether it is an array with a range among its subscripts.
    pub(super) fn is_section(&mut self, written: &'a ast::Expr) -> bool {
        let ast::ExprKind::Apply(name, list) = &written.kind else { return false };
        let id = self.symbol(name);
        self.symbols[id].dims.is_some() && list.iter().any(ast::Expr::is_range)
    }

    pub(super) fn elements(&mut self, written: &'a ast::Expr) -> Lowered<Elements> {
        let span = written.span;
        let (name, list) = match &written.kind {
            ast::ExprKind::Name(name) => (name, None),
            ast::ExprKind::Apply(name, list) if self.is_section(written) => (name, Some(list)),
            _ => return array_syntax(span),
        };
        let var = self.variable(name)?;
        let rank = self.unit.vars[var].dims.len();
        self.check_rank(var, list.map_or(rank.max(1), Vec::len), span)?;
        let mut elements = Elements { first: Place::of(var).at(span), ranges: Vec::new() };
        for dim in 0..rank {
            let [first, last, step] = match list.map(|list| &list[dim]) {
                None => &[None, None, None],
                Some(ast::Expr { kind: ast::ExprKind::Range(parts), .. }) => parts,
                Some(index) => {
                    let index = self.index(index)?;
                    elements.first.push_subscript(self.keep("index", index));
                    continue;
                }
            };
            let mut part = |written: &'a Option<Box<ast::Expr>>, side: Option<Side>| match (written, side) {
                (Some(written), _) => {
                    self.index(written).map(|value| self.keep("bound", fold::convert(value, Type::LONG)))
                }
                (None, Some(side)) => self.bound(var, dim, side, span),
                (None, None) => Ok(Expr::long(1)),
            };
            let range = [part(first, Some(Side::Lower))?, part(last, Some(Side::Upper))?, part(step, None)?];
            if range[2].as_int() == Some(0) {
                return fail(span, "the stride of this section is zero", "give a stride that is not");
            }
            elements.first.push_subscript(range[0].clone());
            elements.ranges.push((dim, range));
        }
        Ok(elements)
    }

    /// Every element of a variable. A scalar has one.
    pub(super) fn all_elements(&self, var: VarId) -> Lowered<Elements> {
        let mut elements = Elements { first: Place::of(var).at(self.span), ranges: Vec::new() };
        for dim in 0..self.unit.vars[var].dims.len() {
            let [first, last] = [Side::Lower, Side::Upper].map(|side| self.bound(var, dim, side, self.span));
            let range = [first?, last?, Expr::long(1)];
            elements.first.push_subscript(range[0].clone());
            elements.ranges.push((dim, range));
        }
        Ok(elements)
    }

    /// An argument such as `SNGL(x)`, where `x` is a whole array: a copy with the function applied.
    pub(super) fn converted_array(&mut self, written: &'a ast::Expr) -> Lowered<Option<Place>> {
        let ast::ExprKind::Apply(function, list) = &written.kind else { return Ok(None) };
        let Some(name) = list.first().and_then(ast::Expr::as_name) else { return Ok(None) };
        let (function_id, id) = (self.symbol(function), self.symbol(name));
        let is_array = self.symbols[id].dims.is_some() && self.binding(name).is_none();
        if !is_array || !self.may_be_intrinsic(function_id) || !intrinsic::is_numeric(&function.text) {
            return Ok(None);
        }
        let array = Place::of(self.variable(name)?).at(name.span);
        let dims = vec![Dim { lower: Expr::long(1), upper: Some(self.element_count(&array)?) }];
        let copy = Var { dims, storage: Storage::Automatic, ..Var::temporary(&function.text, Type::INT) };
        let (copy, index) = (self.unit.vars.push(copy), self.unit.new_temporary("index", Type::LONG));
        self.emit(StmtKind::Allocate(copy));
        self.set(index, Expr::long(0));
        self.for_each(self.all_elements(array.var)?, |this, element| {
            let element = this.read(match this.unit.vars[element.var].ty {
                Type::Char => expr::Reference::Text(Text::Place(element)),
                _ => expr::Reference::Number(element),
            })?;
            this.bindings.push((&name.text, element));
            let value = this.value(written);
            this.bindings.pop();
            let value = value?.number(None, written.span)?;
            this.unit.vars[copy].ty = value.ty;
            this.set(index, Expr::binary(BinaryOp::Add, this.unit.load(index), Expr::long(1)));
            this.emit(StmtKind::Assign(Place::element(copy, vec![this.unit.load(index)]), value));
            Ok(())
        })?;
        Ok(Some(Place::of(copy)))
    }

    /// Emits loops over the elements in storage order, around what `body` emits for one.
    pub(super) fn for_each(
        &mut self,
        elements: Elements,
        body: impl FnOnce(&mut Self, Place) -> Lowered<()>,
    ) -> Lowered<()> {
        let Elements { first: mut element, ranges } = elements;
        let counters: Vec<VarId> =
            ranges.iter().map(|_| self.unit.new_temporary("index", Type::LONG)).collect();
        for (&(dim, _), &counter) in ranges.iter().zip(&counters) {
            element.subscripts_mut()[dim] = self.unit.load(counter);
        }
        let mut nest = self.block(|this| body(this, element))?;
        for ((_, [start, end, step]), var) in ranges.into_iter().zip(counters) {
            nest = vec![Stmt::new(
                self.span,
                StmtKind::Do(Do { var, start, end, step, body: nest, directive: None }.into()),
            )];
        }
        self.code.append(&mut nest);
        Ok(())
    }
}
