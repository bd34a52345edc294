//! `INQUIRE (IOLENGTH=n) items`: the bytes that an unformatted `WRITE` of the items would take.

use super::io::implied_do;
use super::*;

impl<'a> Lowerer<'a> {
    pub(super) fn io_length(&mut self, answer: &'a ast::Expr, items: &'a [ast::Expr]) -> Lowered<()> {
        if items.is_empty() {
            return fail(
                answer.span,
                "`IOLENGTH=` has no items to measure",
                "list them after the parentheses",
            );
        }
        let total = self.unit.new_temporary("length", Type::LONG);
        self.set(total, Expr::long(0));
        items.iter().try_for_each(|item| self.measure(item, total))?;
        self.store(answer, self.unit.load(total))
    }

    fn measure(&mut self, item: &'a ast::Expr, total: VarId) -> Lowered<()> {
        let add = |this: &mut Self, bytes| {
            this.set(total, fold::binary(BinaryOp::Add, this.unit.load(total), bytes));
            Ok(())
        };
        if let Some((items, counter, bounds)) = implied_do(item) {
            let counter = self.counter(counter, bounds)?;
            return self.counted_loop(counter, None, |this| {
                this.block(|this| items.iter().try_for_each(|item| this.measure(item, total)))
            });
        }
        if let ast::ExprKind::Group(list) = &item.kind
            && let [only] = &list[..]
            && implied_do(only).is_some()
        {
            return self.measure(only, total);
        }
        if self.is_section(item) {
            let elements = self.elements(item)?;
            return self.for_each(elements, |this, place| add(this, this.element_size(place.var)));
        }
        let bytes = match self.reference(item)? {
            Some(reference) => {
                let place = reference.place().ok_or(Failure(None))?;
                let size = match &reference {
                    expr::Reference::Text(text) => self.text_length(text),
                    expr::Reference::Number(_) => self.element_size(place.var),
                };
                fold::binary(BinaryOp::Mul, self.element_count(place)?, size)
            }
            None => match self.value(item)? {
                text @ (Value::Text(_) | Value::Hollerith(_)) => self.text_length(&text.text(item.span)?),
                number => Expr::long(number.number(None, item.span)?.ty.bytes() as i64),
            },
        };
        add(self, bytes)
    }
}
