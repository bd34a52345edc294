//! The intrinsic procedures. Each module has a table of those on one subject.

mod address;
mod array;
mod bits;
mod character;
mod inquiry;
mod numeric;
mod passed;
mod random;
mod representation;
mod standard;
mod system;

use std::sync::LazyLock;

use super::*;
pub use standard::is_standard;

/// Names with blanks between them, their dummy arguments, and what a reference becomes. A dummy
/// that ends in `?` may be left out, and `...` stands for any number more.
type Entry<T> = (&'static str, &'static str, for<'a> fn(&mut Lowerer<'a>, &Actuals<'a>) -> Lowered<T>);

const OWN_ROUTINE: &str = "if the routine is your own, declare it `EXTERNAL`";

fn index<T>(tables: &[&'static [Entry<T>]]) -> HashMap<&'static str, &'static Entry<T>> {
    let entries = tables.iter().copied().flatten();
    entries.flat_map(|entry| entry.0.split(' ').map(move |name| (name, entry))).collect()
}

static FUNCTIONS: LazyLock<HashMap<&str, &Entry<Value>>> = LazyLock::new(|| {
    index(&[
        numeric::TABLE,
        bits::TABLE,
        character::TABLE,
        inquiry::TABLE,
        array::TABLE,
        representation::TABLE,
        address::TABLE,
        system::FUNCTIONS,
    ])
});

static SUBROUTINES: LazyLock<HashMap<&str, &Entry<()>>> =
    LazyLock::new(|| index(&[bits::SUBROUTINES, random::SUBROUTINES, system::SUBROUTINES]));

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.contains_key(name)
}

/// Whether it is one of the conversions and mathematical functions.
pub fn is_numeric(name: &str) -> bool {
    numeric::TABLE.iter().any(|entry| entry.0.split(' ').any(|known| known == name))
}

pub fn is_subroutine(name: &str) -> bool {
    SUBROUTINES.contains_key(name)
}

/// The arguments of a reference, in the order of the dummies.
pub struct Actuals<'a> {
    name: &'a str,
    span: Span,
    list: Vec<Option<&'a ast::Expr>>,
}

impl<'a> Actuals<'a> {
    fn new(name: &'a ast::Name, dummies: &str, written: &'a [ast::Expr], span: Span) -> Lowered<Self> {
        let form = || {
            format!(
                "it is written `{}({})`; {OWN_ROUTINE}",
                name.text,
                dummies.replace(' ', ", ").replace('?', "")
            )
        };
        let names: Vec<&str> = dummies.split_whitespace().filter(|dummy| *dummy != "...").collect();
        let most =
            if dummies.ends_with("...") { oxyc_ir::limits::EXPRESSION_DEPTH as usize } else { names.len() };
        if written.len() > most {
            return fail(
                written[most].span,
                format!("`{}` does not take this many arguments", name.text),
                form(),
            );
        }
        let mut list = vec![None; names.len().max(written.len())];
        for (position, item) in written.iter().enumerate() {
            let (word, value) = keyword(item);
            let named =
                |word: &ast::Name| names.iter().position(|dummy| dummy.trim_end_matches('?') == word.text);
            match word.map_or(Some(position), named).map(|position| &mut list[position]) {
                Some(slot @ None) => *slot = Some(value),
                _ => {
                    return fail(
                        item.span,
                        format!("`{}` has no place for this argument", name.text),
                        form(),
                    );
                }
            }
        }
        if list.iter().zip(&names).any(|(given, dummy)| given.is_none() && !dummy.ends_with('?')) {
            return fail(span, format!("`{}` needs more arguments", name.text), form());
        }
        Ok(Actuals { name: &name.text, span, list })
    }

    fn get(&self, position: usize) -> Option<&'a ast::Expr> {
        self.list.get(position).copied().flatten()
    }

    /// An argument that cannot be left out.
    fn at(&self, position: usize) -> &'a ast::Expr {
        self.get(position).expect("required arguments have been checked for")
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn intrinsic_function(
        &mut self,
        name: &'a ast::Name,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Lowered<Value> {
        let (_, dummies, lower) = FUNCTIONS[name.text.as_str()];
        lower(self, &Actuals::new(name, dummies, list, span)?)
    }

    pub(super) fn intrinsic_subroutine(&mut self, name: &'a ast::Name, list: &'a [ast::Expr]) -> Lowered<()> {
        let (_, dummies, lower) = SUBROUTINES[name.text.as_str()];
        lower(self, &Actuals::new(name, dummies, list, name.span)?)
    }

    fn store_if_given(&mut self, variable: Option<&'a ast::Expr>, value: Expr) -> Lowered<()> {
        variable.map_or(Ok(()), |variable| self.store(variable, value))
    }

    /// A type with the kind that an argument gives, if it is there.
    fn kinded(&mut self, usual: Type, kind: Option<&'a ast::Expr>) -> Lowered<Type> {
        kind.map_or(Ok(usual), |kind| {
            value::with_kind(usual, self.constant_int(kind)?, kind.span, self.options)
        })
    }

    /// An integer result, of the default kind or the one asked for.
    fn integer_result(&mut self, value: Expr, kind: Option<&'a ast::Expr>) -> Lowered<Value> {
        Ok(Value::Number(fold::convert(value, self.kinded(self.default_int(), kind)?)))
    }

    fn logical_result(&self, value: Expr) -> Lowered<Value> {
        Ok(Value::Number(fold::convert(value, self.default_logical())))
    }

    /// The first two arguments, converted to one type that passes a test.
    fn pair(&mut self, args: &Actuals<'a>, fits: fn(Type) -> bool, wanted: &str) -> Lowered<[Expr; 2]> {
        let (a, b) = (args.at(0), args.at(1));
        let pair = expr::numbers([(self.value(a)?, a.span), (self.value(b)?, b.span)])?;
        match value::common_type(pair[0].ty, pair[1].ty) {
            _ if !fits(pair[0].ty) => value::mismatch(a.span, pair[0].ty, wanted),
            Some(ty) if fits(pair[1].ty) => Ok(pair.map(|operand| fold::convert(operand, ty))),
            _ => value::mismatch(b.span, pair[1].ty, wanted),
        }
    }
}
