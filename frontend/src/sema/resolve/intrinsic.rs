//! Checks a reference to an intrinsic against the signature in its table.

use std::mem::discriminant;

use oxyc_ir::Type;
use oxyc_ir::source::Span;

use super::actuals::{Actuals, OWN_ROUTINE};
use super::convert::as_string;
use super::failure::{Checked, fail, mismatch, not_built, not_scalar};
use super::inquiry;
use super::resolver::Resolver;
use crate::intrinsic::{self, Procedure, Subroutine, Takes};
use crate::sema::expr::{Argument, Constant, Expr, ExprKind};
use crate::sema::stmt::StmtKind;
use crate::syntax::ast;
use crate::types::{self, Category, FLOATING, INTEGER, ORDERED, REAL};

type Arguments = Vec<Option<Argument>>;

fn argument_type(argument: &Argument) -> Option<Type> {
    match argument {
        Argument::Value(value) | Argument::Variable(value) => Some(value.ty),
        Argument::Procedure(..) => None,
    }
}

impl<'a> Resolver<'a> {
    pub fn is_intrinsic_function(name: &str) -> bool {
        intrinsic::function(name).is_some() || inquiry::named(name).is_some()
    }

    pub fn intrinsic_call(
        &mut self,
        subroutine: &'static Subroutine,
        list: &'a [ast::Expr],
        span: Span,
    ) -> Checked<StmtKind> {
        let actuals = Actuals::new(subroutine.name, subroutine.dummies, list, span)?;
        let args = self.arguments(subroutine, &actuals)?;
        let values = args.iter().flatten().filter_map(|arg| match arg {
            Argument::Value(value) | Argument::Variable(value) if subroutine.is_elemental => Some(value),
            _ => None,
        });
        self.check_conform(values)?;
        Ok(StmtKind::Intrinsic(subroutine, args))
    }

    pub fn intrinsic_reference(&mut self, name: &'a str, list: &'a [ast::Expr], span: Span) -> Checked<Expr> {
        let of_orders = (list.len() == 3).then(|| intrinsic::function(&format!("{name}(n1,n2,x)"))).flatten();
        let Some(function) = of_orders.or(intrinsic::function(name)) else {
            let (dummies, answer) = inquiry::named(name).expect("it is an intrinsic function");
            return answer(self, &Actuals::new(name, dummies, list, span)?);
        };
        let actuals = self.function_actuals(function, list, span)?;
        // Only a plain variable has an address that the analyses can follow.
        if name == "loc"
            && self.procedure_argument(actuals.at(0))?.is_none()
            && let Some(part) = self.reference(actuals.at(0))?
            && (part.is_section()
                || part.find(&|inner| inner.ty.is_record() || self.is_described(inner)).is_some())
        {
            return Ok(Expr::scalar(Type::LONG, ExprKind::Address(part.into()), span));
        }
        let mut args = self.arguments(function, &actuals)?;
        let (rank, second) =
            if of_orders.is_some() { (1, 2) } else { (self.result_rank(function, &args, span)?, 1) };
        let types = [0, second].map(|position| argument_type(args.get(position)?.as_ref()?));
        let mut ty = function.gives(types, self.options).expect("checked arguments give a result");
        let kind = (0..args.len()).find(|&position| matches!(function.takes(position), Takes::Kind));
        let (kind, mut gives_ucs4) = (kind.and_then(|position| actuals.get(position)), false);
        match kind {
            Some(kind) if ty == Type::Char => {
                gives_ucs4 = super::ucs4::check_kind(self.constant_int(kind)?, kind.span)?
            }
            _ => ty = self.kinded(ty, kind)?,
        }
        self.check_domain(function.name, &args, ty)?;
        if let Some(value) = self.ucs4_reference(function.name, &args, ty, gives_ucs4)? {
            return Ok(Expr { span, ..value });
        }
        // These could not be settled before the result's type was.
        for (position, arg) in args.iter_mut().enumerate() {
            let Some(Argument::Value(value)) = arg.take_if(|arg| matches!(arg, Argument::Value(_))) else {
                continue;
            };
            *arg = Some(Argument::Value(match function.takes(position) {
                Takes::ComplexPart if actuals.get(1).is_some() => match value.as_constant() {
                    Some(Constant::Bits(_)) => self.coerce(value, types::part(ty))?,
                    _ => self.as_category(value, ORDERED)?,
                },
                Takes::Converted | Takes::Integral | Takes::ComplexPart => self.coerce(value, ty)?,
                _ => value,
            }));
        }
        Ok(self.folded(Expr { ty, rank, kind: ExprKind::Intrinsic(function, args), span }))
    }

    /// A type with the kind that an argument gives, if it is there.
    pub fn kinded(&mut self, usual: Type, kind: Option<&'a ast::Expr>) -> Checked<Type> {
        let Some(written) = kind else { return Ok(usual) };
        let kind = self.constant_int(written)?;
        self.with_kind(usual, kind, written.span)
    }

    fn arguments<T>(&mut self, procedure: &Procedure<T>, actuals: &Actuals<'a>) -> Checked<Arguments> {
        let together = match actuals.get(0).map(|_| procedure.takes(0)) {
            Some(Takes::Pair(_)) if actuals.get(1).is_none() => vec![self.numbers(actuals.at(0), FLOATING)?],
            Some(Takes::Pair(category)) => {
                self.pair(actuals, category).map(|pair| self.in_common_type(pair))?
            }
            Some(Takes::Unconverted(category)) => self.pair(actuals, category)?,
            Some(Takes::Extreme) => self.extremes(actuals)?,
            _ => Vec::new(),
        };
        let mut together = together.into_iter();
        let mut args = Vec::new();
        for (position, written) in actuals.list.iter().enumerate() {
            args.push(match written.map(|written| (written, together.next())) {
                None => None,
                Some((_, Some(value))) => Some(Argument::Value(value)),
                Some((written, None)) => self.argument(procedure.takes(position), written, actuals, &args)?,
            });
            if let Some(Argument::Value(array @ Expr { rank: 1.., .. })) = &args[position]
                && !(procedure.is_elemental || procedure.takes(position).may_be_array())
            {
                return not_scalar(array.span);
            }
        }
        let is_derived = |arg: &Argument| match arg {
            Argument::Value(value) => {
                let only_moves = "merge transfer transpose spread reshape cshift pack unpack"
                    .split(' ')
                    .any(|name| name == actuals.name);
                let has_boundary = actuals.name == "eoshift" && actuals.get(2).is_some();
                value.ty.is_record() && (self.symbols.is_polymorphic(value) || !(only_moves || has_boundary))
            }
            // Such an intrinsic works on the variable's own storage.
            Argument::Variable(variable) => {
                let is_component = variable.designator().is_some_and(|part| part.parent.is_some());
                variable.ty.is_record() || (is_component && (variable.rank > 0 || actuals.name == "loc"))
            }
            Argument::Procedure(..) => false,
        };
        if let Some(Argument::Value(value) | Argument::Variable(value)) =
            args.iter().flatten().find(|arg| is_derived(arg))
        {
            let what =
                if self.symbols.is_polymorphic(value) { "a polymorphic object" } else { "a derived type" };
            return not_built(actuals.span, &format!("`{}` of {what} is", actuals.name.to_uppercase()));
        }
        Ok(args)
    }

    fn pair(&mut self, actuals: &Actuals<'a>, category: Category) -> Checked<Vec<Expr>> {
        let pair = [self.operand(actuals.at(0))?, self.operand(actuals.at(1))?];
        let [a, b] = self.as_numbers(pair)?;
        match types::common(a.ty, b.ty) {
            _ if !(category.fits)(a.ty) => mismatch(a.span, a.ty, category.name),
            Some(_) if (category.fits)(b.ty) => Ok(vec![a, b]),
            _ => mismatch(b.span, b.ty, category.name),
        }
    }

    fn in_common_type(&mut self, values: Vec<Expr>) -> Vec<Expr> {
        let ty = values.iter().fold(values[0].ty, |ty, value| types::common(ty, value.ty).unwrap_or(ty));
        values.into_iter().map(|value| self.convert(value, ty)).collect()
    }

    fn extremes(&mut self, actuals: &Actuals<'a>) -> Checked<Vec<Expr>> {
        let (first, others) = (self.operand(actuals.at(0))?, actuals.list[1..].iter().flatten());
        if first.ty == Type::Char && matches!(actuals.name, "max" | "min") {
            return [Ok(first)]
                .into_iter()
                .chain(others.map(|item| self.operand(item).and_then(as_string)))
                .collect();
        }
        let first = self.as_category(first, ORDERED)?;
        let values = [Ok(first)].into_iter().chain(others.map(|item| self.numbers(item, ORDERED)));
        values.collect::<Checked<_>>().map(|values| self.in_common_type(values))
    }

    /// `None` for one that leaves nothing to evaluate.
    fn argument(
        &mut self,
        takes: Takes,
        written: &'a ast::Expr,
        actuals: &Actuals<'a>,
        before: &Arguments,
    ) -> Checked<Option<Argument>> {
        Ok(Some(match takes {
            Takes::Kind => return Ok(None),
            Takes::Number(category) => Argument::Value(self.numbers(written, category)?),
            Takes::Converted | Takes::ComplexPart => Argument::Value(self.operand(written)?),
            Takes::Integral => Argument::Value(match self.operand(written)? {
                bits if matches!(bits.as_constant(), Some(Constant::Bits(_))) => {
                    self.coerce(bits, self.options.default_int())?
                }
                value => value,
            }),
            Takes::Scalar => Argument::Value(match self.operand(written)? {
                stored if !stored.ty.is_value() => stored,
                number => self.as_number(number, None)?,
            }),
            Takes::Bytes => Argument::Value(self.operand(written).and_then(|value| self.as_typed(value))?),
            Takes::String => Argument::Value(self.operand(written).and_then(as_string)?),
            Takes::Ranked(category) => match self.operand(written).and_then(|value| self.as_typed(value))? {
                value if (category.fits)(value.ty) => Argument::Value(value),
                value => return mismatch(value.span, value.ty, category.name),
            },
            Takes::Alike | Takes::Sought => {
                let first = before[0].as_ref().and_then(argument_type).expect("an array comes first");
                let value = self.operand(written).and_then(|value| self.as_typed(value))?;
                let fits = match takes {
                    _ if first.is_record() => value.ty == first,
                    Takes::Alike => discriminant(&value.ty) == discriminant(&first),
                    _ => value.ty == first || types::common(value.ty, first).is_some(),
                };
                Argument::Value(match takes {
                    _ if !fits => return mismatch(value.span, value.ty, "the type of the first argument"),
                    Takes::Sought
                        if value.is_constant()
                            && matches!(&before[0], Some(Argument::Value(array)) if array.is_constant()) =>
                    {
                        value
                    }
                    _ => self.convert(value, first),
                })
            }
            Takes::Result(ty) => Argument::Variable(self.result(written, ty)?),
            Takes::StringResult => Argument::Variable(self.result(written, Type::Char)?),
            Takes::Updated(category) => match self.numbers(written, category)?.rank {
                0 => Argument::Variable(self.result(written, Type::INT)?),
                _ => Argument::Value(self.target(written)?),
            },
            Takes::Values(ty, count) => self.values(written, ty, count, false)?,
            Takes::Seed if actuals.list.iter().flatten().count() > 1 => {
                let message = format!("`{}` takes one argument at a time", actuals.name);
                return fail(actuals.span, message, "make a call for each");
            }
            Takes::Seed => self.values(
                written,
                self.options.default_int(),
                intrinsic::seed_size(self.options),
                actuals.get(1).is_some(),
            )?,
            Takes::Harvest => self.harvest(written)?,
            Takes::Storage => self.storage(written)?,
            Takes::Handler => match self.procedure_argument(written)? {
                Some((procedure, length)) => Argument::Procedure(procedure, length),
                None => Argument::Value(self.numbers(written, INTEGER)?),
            },
            Takes::Pair(_) | Takes::Unconverted(_) | Takes::Extreme | Takes::Library => {
                unreachable!("these are not checked one by one")
            }
        }))
    }

    /// A whole array of the very type is passed as it is. Any other goes by its elements.
    fn values(&mut self, written: &'a ast::Expr, ty: Type, count: i64, is_read: bool) -> Checked<Argument> {
        let array = self.reference_or_value(written)?;
        let is_short =
            self.element_count(&array).ok().and_then(|size| size.as_int()).is_some_and(|size| size < count);
        let fits = !is_short
            && discriminant(&array.ty) == discriminant(&ty)
            && (is_read || array.designator().is_some());
        match array.rank {
            1.. if fits && array.ty == ty && array.as_whole().is_some() && !self.is_described(&array) => {
                Ok(Argument::Variable(array))
            }
            1 if fits => self.read(array).map(Argument::Value),
            _ => fail(
                written.span,
                format!("this must be {}", intrinsic::describe_values(ty, count)),
                OWN_ROUTINE,
            ),
        }
    }

    fn harvest(&mut self, written: &'a ast::Expr) -> Checked<Argument> {
        let variable = self.target(written).and_then(|variable| self.read(variable))?;
        let variable = self.as_category(variable, REAL)?;
        Ok(if variable.rank == 0 { Argument::Variable(variable) } else { Argument::Value(variable) })
    }

    /// What has an address.
    pub fn storage(&mut self, written: &'a ast::Expr) -> Checked<Argument> {
        if let Some((procedure, length)) = self.procedure_argument(written)? {
            return Ok(Argument::Procedure(procedure, length));
        }
        match self.reference(written)? {
            Some(variable) => Ok(Argument::Variable(variable)),
            None => fail(written.span, "only a variable or a procedure has an address", OWN_ROUTINE),
        }
    }
}
