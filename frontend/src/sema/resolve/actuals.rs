//! Matches the arguments of a reference to an intrinsic with its dummies, by position and by keyword.

use oxyc_ir::limits::EXPRESSION_DEPTH;
use oxyc_ir::source::Span;

use super::failure::{Checked, fail};
use super::written::keyword;
use crate::syntax::ast;

pub const OWN_ROUTINE: &str = "if the routine is your own, declare it `EXTERNAL`";

pub struct Actuals<'a> {
    pub name: &'a str,
    pub span: Span,
    /// In the order of the dummies.
    pub list: Vec<Option<&'a ast::Expr>>,
}

impl<'a> Actuals<'a> {
    pub fn new(name: &'a str, dummies: &str, written: &'a [ast::Expr], span: Span) -> Checked<Self> {
        let form = || {
            format!("it is written `{name}({})`; {OWN_ROUTINE}", dummies.replace(' ', ", ").replace('?', ""))
        };
        let names: Vec<&str> = dummies.split_whitespace().filter(|dummy| *dummy != "...").collect();
        let most = if dummies.ends_with("...") { EXPRESSION_DEPTH as usize } else { names.len() };
        if written.len() > most {
            return fail(written[most].span, format!("`{name}` does not take this many arguments"), form());
        }
        let mut list = vec![None; names.len().max(written.len())];
        for (position, item) in written.iter().enumerate() {
            let (word, value) = keyword(item);
            let named =
                |word: &ast::Name| names.iter().position(|dummy| dummy.trim_end_matches('?') == word.text);
            match word.map_or(Some(position), named).map(|position| &mut list[position]) {
                Some(slot @ None) => *slot = Some(value),
                _ => return fail(item.span, format!("`{name}` has no place for this argument"), form()),
            }
        }
        if list.iter().zip(&names).any(|(given, dummy)| given.is_none() && !dummy.ends_with('?')) {
            return fail(span, format!("`{name}` needs more arguments"), form());
        }
        Ok(Actuals { name, span, list })
    }

    pub fn get(&self, position: usize) -> Option<&'a ast::Expr> {
        self.list.get(position).copied().flatten()
    }

    /// An argument that cannot be left out.
    pub fn at(&self, position: usize) -> &'a ast::Expr {
        self.get(position).expect("required arguments have been checked for")
    }
}
