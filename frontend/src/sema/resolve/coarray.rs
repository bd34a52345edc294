//! Coarrays, on one image. A coarray is an ordinary variable, every coindex names it, and there is nothing to wait for.

use oxyc_ir::Type;
use oxyc_ir::source::Span;

use super::actuals::Actuals;
use super::failure::{Checked, fail, not_built};
use super::resolver::Resolver;
use super::written::keyword;
use crate::sema::expr::Expr;
use crate::sema::stmt::StmtKind;
use crate::syntax::ast::{self, ImageControl};

/// The dummies of a collective subroutine.
pub fn collective(name: &str) -> Option<&'static str> {
    match name {
        "co_sum" | "co_min" | "co_max" => Some("a result_image? stat? errmsg?"),
        "co_reduce" => Some("a operation result_image? stat? errmsg?"),
        "co_broadcast" => Some("a source_image stat? errmsg?"),
        _ => None,
    }
}

impl<'a> Resolver<'a> {
    pub fn check_coarrays(&self, span: Span) -> Checked<()> {
        if self.options.one_image {
            return Ok(());
        }
        fail(span, "this needs coarrays, which are off", "give -fcoarray=single, to run as one image")
    }

    /// `THIS_IMAGE` and `NUM_IMAGES`.
    pub fn only_image(&mut self, args: &Actuals<'a>) -> Checked<Expr> {
        self.check_coarrays(args.span)?;
        match args.list.iter().flatten().next() {
            Some(given) => not_built(given.span, "an inquiry about cobounds or teams is"),
            None => Ok(Expr::int(self.options.default_int(), 1, args.span)),
        }
    }

    /// `None` if it does nothing.
    pub fn image_control(
        &mut self,
        control: ImageControl,
        list: &'a [ast::Expr],
    ) -> Checked<Option<StmtKind>> {
        self.check_coarrays(self.span)?;
        if !matches!(control, ImageControl::SyncAll | ImageControl::SyncImages | ImageControl::SyncMemory) {
            return not_built(self.span, "locks, events and teams are");
        }
        let status = list.iter().map(keyword).find(|(word, _)| word.is_some_and(|word| word.text == "stat"));
        self.success(status.map(|(_, variable)| variable))
    }

    /// The same.
    pub fn collective_call(
        &mut self,
        name: &'a ast::Name,
        dummies: &str,
        list: &'a [ast::Expr],
    ) -> Checked<Option<StmtKind>> {
        self.check_coarrays(name.span)?;
        let args = Actuals::new(&name.text, dummies, list, name.span)?;
        self.target(args.at(0))?;
        self.success(args.get(args.list.len() - 2))
    }

    fn success(&mut self, status: Option<&'a ast::Expr>) -> Checked<Option<StmtKind>> {
        let status = status.map(|status| self.result(status, Type::INT)).transpose()?;
        let zero = |status: &Expr| self.coerce(Expr::int(Type::INT, 0, status.span), status.ty);
        Ok(status
            .as_ref()
            .map(zero)
            .transpose()?
            .zip(status)
            .map(|(zero, status)| StmtKind::Assign(status, zero)))
    }
}
