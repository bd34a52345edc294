//! The intrinsic functions that ask about a type or a declaration, and do not read their argument.

use oxyc_ir::{self as ir, BinaryOp, Side, Type};

use super::actuals::Actuals;
use super::array_intrinsic::{known_dimension, require_array};
use super::constant::from_ir;
use super::convert::as_string;
use super::failure::{Checked, fail, mismatch};
use super::resolver::Resolver;
use crate::sema::expr::{Constant, Entries, Expr, ExprKind, Kinship, Subscript};
use crate::types::{self, INTEGER, RealModel, huge};

type Answer = for<'a> fn(&mut Resolver<'a>, &Actuals<'a>) -> Checked<Expr>;

/// Each with its dummy arguments.
const TABLE: &[(&str, &str, Answer)] = &[
    ("kind", "x", |this, args| {
        let subject = this.reference_or_value(args.at(0))?;
        Ok(this.default_int(this.kind_of(&subject), args))
    }),
    ("bit_size", "i", |this, args| {
        this.limit(args, |ty| ty.is_int().then(|| ir::Expr::int(ty, 8 * ty.bytes() as i64)))
    }),
    ("radix", "x", |this, args| this.property(args, |_| Some(2))),
    ("digits", "x", |this, args| {
        this.property(args, |ty| {
            of_real(ty, |model| model.digits).or(ty.is_int().then_some(8 * ty.bytes() as i64 - 1))
        })
    }),
    ("minexponent", "x", |this, args| this.property(args, |ty| of_real(ty, RealModel::min_exponent))),
    ("maxexponent", "x", |this, args| this.property(args, |ty| of_real(ty, |model| model.max_exponent))),
    ("precision", "x", |this, args| this.property(args, |ty| of_real(ty, |model| model.precision))),
    ("range", "x", |this, args| this.property(args, decimal_range)),
    ("epsilon", "x", |this, args| this.limit(args, |ty| real(ty, RealModel::epsilon))),
    ("tiny", "x", |this, args| this.limit(args, |ty| real(ty, RealModel::tiny))),
    ("huge", "x", |this, args| this.limit(args, huge)),
    ("present", "a", |this, args| this.is_present(args.at(0), args.span)),
    ("new_line", "a", |this, args| {
        let model = this.reference_or_value(args.at(0))?;
        Ok(this.in_kind(Expr::string(vec![b'\n'], args.span), this.symbols.is_ucs4(&model), None))
    }),
    ("rank", "a", |this, args| {
        let subject = this.reference_or_value(args.at(0))?;
        let rank =
            this.assumed_rank(&subject).unwrap_or(Expr::int(Type::LONG, subject.rank as i64, args.span));
        this.integer_result(rank, args, None)
    }),
    ("size", "array dim? kind?", |this, args| {
        if args.get(1).is_some() {
            return this.dimensions(args, Resolver::extent_of);
        }
        let size = this
            .reference_or_value(args.at(0))
            .and_then(require_array)
            .and_then(|array| this.element_count(&array))?;
        this.integer_result(size, args, Some(2))
    }),
    ("allocated", "array? scalar?", |this, args| {
        let Some(written) = args.get(0).or(args.get(1)) else {
            return fail(args.span, "`allocated` needs an argument", "name an allocatable variable");
        };
        let is_set = Expr::scalar(Type::BOOL, ExprKind::IsSet(this.allocatable(written)?.into()), args.span);
        Ok(this.convert(is_set, this.options.default_logical()))
    }),
    ("associated", "pointer target?", |this, args| this.associated(args)),
    ("null", "mold?", |_, args| fail(args.span, "`NULL()` is no value", "give it to a pointer, with `=>`")),
    ("same_type_as", "a b", |this, args| this.kinship(args, Kinship::Same)),
    ("extends_type_of", "a mold", |this, args| this.kinship(args, Kinship::Extends)),
    ("is_contiguous", "array", |this, args| {
        let array = this.reference_or_value(args.at(0)).and_then(require_array)?;
        let kind = match &array.kind {
            ExprKind::Designator(part)
                if !part.has_vector() && part.parent.as_ref().is_none_or(|parent| parent.rank == 0) =>
            {
                ExprKind::IsContiguous(array.into())
            }
            _ if this.symbols.attributes_of(&array).pointer => ExprKind::IsContiguous(array.into()),
            _ => ExprKind::Constant(Constant::Number(ir::Const::Logical(array.designator().is_none()))),
        };
        Ok(this.convert(Expr::scalar(Type::BOOL, kind, args.span), this.options.default_logical()))
    }),
    ("this_image", "coarray? dim?", |this, args| this.only_image(args)),
    ("num_images", "team?", |this, args| this.only_image(args)),
    ("shape", "source kind?", |this, args| this.dimensions(args, Resolver::extent_of)),
    ("lbound", "array dim? kind?", |this, args| {
        this.dimensions(args, |this, array, dim| this.bound_of(array, dim, Side::Lower))
    }),
    ("ubound", "array dim? kind?", |this, args| {
        this.dimensions(args, |this, array, dim| this.bound_of(array, dim, Side::Upper))
    }),
    ("len", "string kind?", |this, args| {
        let string = this.reference_or_value(args.at(0)).and_then(as_string)?;
        let length = this.characters_of(string);
        this.integer_result(length, args, Some(1))
    }),
    ("sizeof", "x", |this, args| {
        let subject = this.reference_or_value(args.at(0))?;
        let (count, bytes) = (this.element_count(&subject)?, this.element_bytes(subject)?);
        Ok(this.binary(BinaryOp::Mul, count, bytes))
    }),
    ("storage_size", "a kind?", |this, args| {
        let bytes = this.reference_or_value(args.at(0)).and_then(|subject| this.element_bytes(subject))?;
        let bits = this.binary(BinaryOp::Mul, bytes, Expr::int(Type::LONG, 8, args.span));
        this.integer_result(bits, args, Some(1))
    }),
];

pub fn named(name: &str) -> Option<(&'static str, Answer)> {
    TABLE.iter().find(|entry| entry.0 == name).map(|&(_, dummies, answer)| (dummies, answer))
}

fn of_real<T>(ty: Type, property: fn(&RealModel) -> T) -> Option<T> {
    RealModel::of(ty).map(property)
}

fn real(ty: Type, limit: fn(&RealModel) -> ir::Expr) -> Option<ir::Expr> {
    of_real(ty, limit).filter(|_| types::is_real(ty))
}

fn decimal_range(ty: Type) -> Option<i64> {
    of_real(ty, |model| model.range).or_else(|| Some(huge(ty)?.as_int()?.ilog10().into()))
}

impl<'a> Resolver<'a> {
    fn default_int(&self, value: i64, args: &Actuals) -> Expr {
        Expr::int(self.options.default_int(), value, args.span)
    }

    /// Of the default kind, or of the one that the argument at a position asks for.
    fn integer_result(&mut self, value: Expr, args: &Actuals<'a>, kind: Option<usize>) -> Checked<Expr> {
        let ty = self.kinded(self.options.default_int(), kind.and_then(|position| args.get(position)))?;
        Ok(self.convert(value, ty))
    }

    /// Asks a question about the type of the first argument.
    fn ask<T>(&mut self, args: &Actuals<'a>, question: fn(Type) -> Option<T>) -> Checked<T> {
        let subject = self.reference_or_value(args.at(0))?;
        let wanted = || format!("another type for `{}`", args.name);
        question(subject.ty).map_or_else(|| mismatch(subject.span, subject.ty, &wanted()), Ok)
    }

    fn property(&mut self, args: &Actuals<'a>, question: fn(Type) -> Option<i64>) -> Checked<Expr> {
        self.ask(args, question).map(|answer| self.default_int(answer, args))
    }

    fn limit(&mut self, args: &Actuals<'a>, question: fn(Type) -> Option<ir::Expr>) -> Checked<Expr> {
        self.ask(args, question).map(|answer| from_ir(answer, args.span))
    }

    fn element_bytes(&mut self, subject: Expr) -> Checked<Expr> {
        let subject = self.as_typed(subject)?;
        Ok(match subject.ty {
            Type::Char => self.length_of(subject),
            _ if self.symbols.is_polymorphic(&subject) => {
                let span = subject.span;
                Expr::scalar(Type::LONG, ExprKind::DynamicSize(subject.into()), span)
            }
            ty => Expr::int(Type::LONG, ty.bytes() as i64, subject.span),
        })
    }

    /// The answer for the dimension that `DIM=` names, or else the vector of those for all.
    fn dimensions(
        &mut self,
        args: &Actuals<'a>,
        answer: fn(&mut Self, &Expr, usize) -> Checked<Expr>,
    ) -> Checked<Expr> {
        let (mut array, kind) = (self.reference_or_value(args.at(0))?, args.list.len() - 1);
        if args.name != "shape" {
            array = require_array(array)?;
        }
        let dim = args.get(1).filter(|_| kind > 1).map(|dim| self.number(dim, INTEGER)).transpose()?;
        if let Some(dim) = dim.as_ref().map(|dim| known_dimension(dim, array.rank)).transpose()?.flatten() {
            return answer(self, &array, dim).and_then(|value| self.integer_result(value, args, Some(kind)));
        }
        let mut answers = Vec::new();
        for each in 0..array.rank {
            answers.push(Entries::Value(match answer(self, &array, each) {
                // The last one of an assumed size, which is not to be asked for.
                Err(_) if dim.is_some() => Expr::int(Type::LONG, -1, args.span),
                value => value?,
            }));
        }
        let kind_of_all = ExprKind::Constructor(answers, None);
        let mut result = self.folded(Expr { ty: Type::LONG, rank: 1, kind: kind_of_all, span: args.span });
        if let Some(dim) = dim {
            result = Expr::scalar(
                Type::LONG,
                ExprKind::Part(result.into(), vec![Subscript::Index(dim)]),
                args.span,
            );
        } else if let Some(rank) = self.assumed_rank(&array) {
            let kind =
                ExprKind::Part(result.into(), vec![Subscript::Triplet([None, Some(rank), None].into())]);
            result = Expr { ty: Type::LONG, rank: 1, kind, span: args.span };
        }
        self.integer_result(result, args, Some(kind))
    }
}
