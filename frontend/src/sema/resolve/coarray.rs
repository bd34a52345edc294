//! Coarrays, on one image. A coarray is an ordinary variable, every coindex names it, and there is nothing to wait for.

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Const, Type};

use super::actuals::Actuals;
use super::array_intrinsic::{known_dimension, require_array};
use super::failure::{Checked, fail, not_built};
use super::resolver::Resolver;
use super::written::keyword;
use crate::builder::Operation;
use crate::intrinsic;
use crate::sema::expr::{Argument, Designator, Entries, Expr, ExprKind, Subscript};
use crate::sema::ids::SymbolId;
use crate::sema::scope::ScopeKind;
use crate::sema::stmt::{Construct, Stmt, StmtKind};
use crate::syntax::ast::{self, ImageControl};
use crate::types::INTEGER;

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

    pub fn settle_cobounds(&mut self, id: SymbolId) -> Checked<()> {
        let Some(written) = self.pending(id).cobounds.filter(|_| !self.symbols[id].attributes.allocatable)
        else {
            return Ok(());
        };
        let dims = (1..)
            .zip(written)
            .map(|(count, item)| self.dim(item, count == written.len()))
            .collect::<Checked<Vec<_>>>()?;
        let ends = dims
            .iter()
            .map(|dim| Some([dim.lower.as_int()?, dim.upper.as_ref().unwrap_or(&dim.lower).as_int()?]));
        self.symbols[id].cobounds = ends.collect::<Option<_>>().unwrap_or_default();
        Ok(())
    }

    /// `THIS_IMAGE` and `NUM_IMAGES`.
    pub fn only_image(&mut self, args: &Actuals<'a>) -> Checked<Expr> {
        self.check_coarrays(args.span)?;
        match args.get(0) {
            Some(team) if args.name == "num_images" => not_built(team.span, "teams are"),
            Some(_) => self.cobound(args, 0),
            None => Ok(Expr::int(self.options.default_int(), 1, args.span)),
        }
    }

    /// The other functions that ask about a coarray, if the name is one.
    pub fn image_inquiry(
        &mut self,
        name: &'a str,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Option<Checked<Expr>> {
        Some(match name {
            "lcobound" | "ucobound" => Actuals::new(name, "coarray dim? kind?", list, span)
                .and_then(|args| self.cobound(&args, usize::from(name == "ucobound"))),
            "image_index" => {
                Actuals::new(name, "coarray sub", list, span).and_then(|args| self.image_index(&args))
            }
            _ => return None,
        })
    }

    /// The lower ones or the upper ones, as a vector.
    fn cobounds(&mut self, written: &'a ast::Expr, side: usize) -> Checked<Expr> {
        let (coarray, span) = (self.reference_or_value(written)?, written.span);
        let cobounds = coarray.designator().map_or(&[][..], |part| &self.symbols[part.root()].cobounds);
        if cobounds.is_empty() {
            return not_built(span, "such an inquiry about what has no constant cobounds is");
        }
        let values =
            cobounds.iter().map(|ends| Entries::Value(Expr::int(Type::LONG, ends[side], span))).collect();
        Ok(self.folded(Expr { ty: Type::LONG, rank: 1, kind: ExprKind::Constructor(values, None), span }))
    }

    fn cobound(&mut self, args: &Actuals<'a>, side: usize) -> Checked<Expr> {
        let mut answer = self.cobounds(args.at(0), side)?;
        if let Some(dim) = args.get(1) {
            let dim = self.number(dim, INTEGER)?;
            known_dimension(&dim, self.constant_extent(&answer, 0).unwrap_or(0) as usize)?;
            let kind = ExprKind::Part(answer.into(), vec![Subscript::Index(dim)]);
            answer = self.folded(Expr::scalar(Type::LONG, kind, args.span));
        }
        let ty = self.kinded(self.options.default_int(), args.get(2))?;
        Ok(self.convert(answer, ty))
    }

    fn image_index(&mut self, args: &Actuals<'a>) -> Checked<Expr> {
        let (own, given) =
            (self.cobounds(args.at(0), 0)?, self.numbers(args.at(1), INTEGER).and_then(require_array)?);
        self.check_conform([&own, &given])?;
        let is_own = self.comparison(BinaryOp::Eq, [own, given])?;
        let all = intrinsic::function("all").expect("`ALL` is an intrinsic");
        let is_own = Expr::scalar(
            Type::BOOL,
            ExprKind::Intrinsic(all, vec![Some(Argument::Value(is_own)), None]),
            args.span,
        );
        Ok(self.convert(is_own, self.options.default_int()))
    }

    /// `None` if it does nothing.
    pub fn image_control(
        &mut self,
        control: ImageControl,
        list: &'a [ast::Expr],
    ) -> Checked<Option<StmtKind>> {
        self.check_coarrays(self.span)?;
        let named = |wanted: &str| {
            list.iter()
                .map(keyword)
                .find(|(word, _)| word.is_some_and(|word| word.text == wanted))
                .map(|(_, value)| value)
        };
        let mut steps = Vec::from_iter(self.success(named("stat"))?);
        match (control, list.first()) {
            (ImageControl::SyncAll | ImageControl::SyncImages | ImageControl::SyncMemory, _) => {}
            (ImageControl::Lock | ImageControl::Unlock, Some(lock)) => {
                self.state_of(lock, "lock_type")?;
                if let Some(acquired) = named("acquired_lock") {
                    let acquired = self.result(acquired, Type::BOOL)?;
                    steps.push(
                        self.giving(acquired, Expr::number(Type::BOOL, Const::Logical(true), self.span))?,
                    );
                }
            }
            (ImageControl::EventPost | ImageControl::EventWait, Some(event)) => {
                let (count, one) = (self.state_of(event, "event_type")?, Expr::int(Type::INT, 1, self.span));
                let change = named("until_count").map_or(Ok(one), |written| self.number(written, INTEGER))?;
                let (op, change) = (
                    if matches!(control, ImageControl::EventPost) { BinaryOp::Add } else { BinaryOp::Sub },
                    self.convert(change, count.ty),
                );
                steps.push(StmtKind::Assign(count.clone(), self.binary(op, count, change)));
            }
            (
                ImageControl::Lock | ImageControl::Unlock | ImageControl::EventPost | ImageControl::EventWait,
                None,
            ) => return fail(self.span, "this names no variable", "give the lock or the event"),
            _ => return not_built(self.span, "teams and failed images are"),
        }
        Ok((!steps.is_empty()).then(|| self.in_order(steps)))
    }

    /// The one component of a lock or an event.
    fn state_of(&mut self, written: &'a ast::Expr, wanted: &str) -> Checked<Expr> {
        let variable = self.reference_or_value(written)?;
        let is_wanted = self
            .symbols
            .derived(variable.ty)
            .is_some_and(|own| own.identity == format!("iso_fortran_env 0 {wanted}"));
        if !is_wanted || variable.rank > 0 || variable.designator().is_none() {
            return fail(
                written.span,
                format!("this is no scalar variable of `{wanted}`"),
                "take that type from `iso_fortran_env`",
            );
        }
        let state = Designator::whole(self.symbols.components(variable.ty)[0], written.span);
        Ok(self.designate(Designator { parent: Some(variable.into()), ..state }))
    }

    /// `EVENT_QUERY` or an atomic subroutine, if the name is one.
    pub fn atomic_call(&mut self, name: &'a ast::Name, list: &'a [ast::Expr]) -> Option<Checked<StmtKind>> {
        let dummies = match name.text.as_str() {
            "event_query" => "event count stat?",
            "atomic_ref" => "value atom stat?",
            "atomic_cas" => "atom old compare new stat?",
            "atomic_define" | "atomic_add" | "atomic_and" | "atomic_or" | "atomic_xor" => "atom value stat?",
            "atomic_fetch_add" | "atomic_fetch_and" | "atomic_fetch_or" | "atomic_fetch_xor" => {
                "atom value old stat?"
            }
            _ => return None,
        };
        let steps = Actuals::new(&name.text, dummies, list, name.span).and_then(|args| {
            let mut steps = self.atomic_steps(&args)?;
            steps.extend(self.success(args.get(args.list.len() - 1))?);
            Ok(steps)
        });
        Some(steps.map(|steps| self.in_order(steps)))
    }

    fn atomic_steps(&mut self, args: &Actuals<'a>) -> Checked<Vec<StmtKind>> {
        let is_query = args.name == "event_query";
        let atom = self.result(args.at(usize::from(is_query)), Type::INT)?;
        let op = match args.name.rsplit('_').next() {
            Some("query") => {
                return self
                    .state_of(args.at(0), "event_type")
                    .and_then(|count| Ok(vec![self.giving(atom, count)?]));
            }
            Some("define" | "ref") => {
                return self.value(args.at(1)).and_then(|value| Ok(vec![self.giving(atom, value)?]));
            }
            Some("cas") => {
                let (old, compared, new) =
                    (self.result(args.at(1), atom.ty)?, self.value(args.at(2))?, self.value(args.at(3))?);
                let is_equal = self.comparison(BinaryOp::Eq, [old.clone(), compared])?;
                let swap = Stmt { kind: self.giving(atom.clone(), new)?, span: self.span };
                return Ok(vec![self.giving(old, atom)?, StmtKind::LogicalIf(is_equal, vec![swap])]);
            }
            Some("add") => BinaryOp::Add,
            Some("and") => BinaryOp::And,
            Some("or") => BinaryOp::Or,
            _ => BinaryOp::Xor,
        };
        let (atom, value) = (self.as_category(atom, INTEGER)?, self.number(args.at(1), INTEGER)?);
        let mut steps = Vec::new();
        if args.name.contains("fetch") {
            let old = self.result(args.at(2), atom.ty)?;
            steps.push(self.giving(old, atom.clone())?);
        }
        let function = intrinsic::function(match op {
            BinaryOp::And => "iand",
            BinaryOp::Or => "ior",
            _ => "ieor",
        })
        .expect("it is an intrinsic");
        let operands = [atom.clone(), self.convert(value, atom.ty)];
        let result = match op {
            BinaryOp::Add => self.operation(Operation::Binary(op), atom.ty, operands.into()),
            _ => Expr::scalar(
                atom.ty,
                ExprKind::Intrinsic(function, operands.map(|each| Some(Argument::Value(each))).into()),
                args.span,
            ),
        };
        steps.push(StmtKind::Assign(atom, result));
        Ok(steps)
    }

    fn giving(&mut self, variable: Expr, value: Expr) -> Checked<StmtKind> {
        self.coerce(value, variable.ty).map(|value| StmtKind::Assign(variable, value))
    }

    fn in_order(&mut self, steps: Vec<StmtKind>) -> StmtKind {
        let scope = self.symbols.add_scope(ScopeKind::Construct, Some(self.at.scope));
        let body = steps.into_iter().map(|kind| Stmt { kind, span: self.span }).collect();
        self.as_statement(Construct::Scoped(scope, body))
    }

    /// `None` if it does nothing.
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
        status.map(|status| self.giving(status, Expr::int(Type::INT, 0, self.span))).transpose()
    }
}
