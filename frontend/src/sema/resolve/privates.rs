//! A thread's own copies of variables. Each is a variable of its construct's scope, as in a `BLOCK`.

use oxyc_ir::source::Span;
use oxyc_ir::{BinaryOp, Side, Type, fold, print};

use super::allocation::deferred_dims;
use super::constant::from_ir;
use super::failure::{Checked, fail};
use super::resolver::{Region, Resolver};
use crate::builder::Operation;
use crate::intrinsic;
use crate::sema::expr::{Argument, Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Allocation, Pointing, Stmt, StmtKind};
use crate::sema::symbol::{Attributes, Dim, Entity, Intent, Storage, Variable};
use crate::syntax::ast;
use crate::types::huge;

pub struct Private {
    pub original: SymbolId,
    pub privacy: Privacy,
    pub span: Span,
}

pub enum Privacy {
    /// It starts with no value, by a clause or else by a rule.
    Declared,
    Implied,
    /// It starts with the variable's.
    First,
    /// It starts with the identity of this operator, and is combined with the variable at the end.
    Reduced(ast::Name),
}

const OPERATORS: &[&str] =
    &["+", "-", "*", "max", "min", ".and.", ".or.", ".eqv.", ".neqv.", "iand", "ior", "ieor"];

/// Whether a reduction needs no `DECLARE REDUCTION`.
pub fn is_built_in(operator: &ast::Name, ty: Type) -> bool {
    OPERATORS.contains(&operator.text.as_str()) && !ty.is_record()
}

/// What leaves a value as it is under an operator, if that takes the type.
fn identity(operator: &str, ty: Type) -> Option<oxyc_ir::Expr> {
    let (is_logical, number) =
        (matches!(ty, Type::Logical(_)), |value| fold::convert(oxyc_ir::Expr::long(value), ty));
    Some(match operator {
        "+" | "-" | "*" if ty.is_value() && !is_logical => number((operator == "*").into()),
        "max" if ty.is_int() => fold::binary(BinaryOp::Sub, number(-1), huge(ty)?),
        "max" => fold::negate(huge(ty)?),
        "min" => huge(ty)?,
        ".and." | ".eqv." | ".or." | ".neqv." if is_logical => {
            fold::logical(ty, matches!(operator, ".and." | ".eqv."))
        }
        "iand" | "ior" | "ieor" if ty.is_int() => number(-i64::from(operator == "iand")),
        _ => return None,
    })
}

impl<'a> Resolver<'a> {
    /// Gives a region its copy of a variable, with the statements that start and end it.
    pub fn privatise(
        &mut self,
        Private { original, privacy, span }: &Private,
        region: &mut Region,
    ) -> Checked<()> {
        let (original, span) = (*original, *span);
        let (own, ty) = (self.symbols[original].attributes, self.var(original).ty);
        let start = match privacy {
            Privacy::Reduced(operator) => Some(self.start_of(operator, original, span)?),
            _ => None,
        };
        let is_unchanged =
            own.intent == Some(Intent::In) && !own.pointer && matches!(privacy, Privacy::First);
        let is_reduced_pointer = own.pointer && start.is_some();
        let Some(copy) =
            self.copy_of(original, region, span).filter(|_| !is_unchanged && !is_reduced_pointer)
        else {
            // One thread then works on the variable itself.
            self.symbols[original].attributes.thread_safe |= !is_unchanged;
            return Ok(());
        };
        let name = self.symbols[original].name.clone();
        self.symbols.alias(region.scope, &name, copy);
        let [outer, inner] = [original, copy].map(|id| self.designate(Designator::whole(id, span)));
        let is_first = matches!(privacy, Privacy::First);
        let mut first = Vec::new();
        if own.allocatable {
            let (objects, model) = (vec![(inner.clone(), Vec::new())], Some((outer.clone(), is_first)));
            first.push(StmtKind::Allocate(
                Allocation { objects, ty: None, model, status: None, message: None }.into(),
            ));
        } else if is_first && own.pointer {
            let (pointer, target, lowers, uppers) = (inner.clone(), outer.clone(), Vec::new(), Vec::new());
            first.push(StmtKind::Point(Pointing { pointer, target, lowers, uppers }.into()));
        } else if is_first {
            first.push(StmtKind::Assign(inner.clone(), outer.clone()));
        }
        if let (Privacy::Reduced(operator), Some(start)) = (privacy, start) {
            first.push(StmtKind::Assign(inner.clone(), start));
            region
                .last
                .push(StmtKind::Assign(outer.clone(), self.combined(&operator.text, [outer.clone(), inner])));
            region.sums.extend(
                (["+", "-"].contains(&operator.text.as_str()) && !ty.is_int()).then_some((copy, span)),
            );
        }
        if own.allocatable {
            let is_there = Expr::scalar(Type::BOOL, ExprKind::IsSet(outer.into()), span);
            first = vec![StmtKind::LogicalIf(
                is_there,
                first.into_iter().map(|kind| Stmt { kind, span }).collect(),
            )];
        }
        region.first.extend(first);
        region.declared.extend(
            (matches!(privacy, Privacy::Declared) && !own.is_movable() && !ty.is_record()).then_some(copy),
        );
        Ok(())
    }

    fn start_of(&self, operator: &ast::Name, original: SymbolId, span: Span) -> Checked<Expr> {
        let ty = self.var(original).ty;
        identity(&operator.text, ty).map(|value| from_ir(value, span)).map_or_else(
            || {
                let kind = print::type_name(ty).to_uppercase();
                let (word, name) = (operator.text.to_uppercase(), &self.symbols[original].name);
                fail(
                    span,
                    format!("`{word}` cannot reduce `{name}`, which is {kind}"),
                    "use another operator",
                )
            },
            Ok,
        )
    }

    fn combined(&mut self, operator: &str, [total, part]: [Expr; 2]) -> Expr {
        let Expr { ty, rank, span, .. } = total;
        if let Some(function) = intrinsic::function(operator) {
            let args = [total, part].map(|value| Some(Argument::Value(value)));
            return Expr { ty, rank, kind: ExprKind::Intrinsic(function, args.into()), span };
        }
        let op = match operator {
            "*" => BinaryOp::Mul,
            ".and." => BinaryOp::And,
            ".or." => BinaryOp::Or,
            ".eqv." | ".neqv." => BinaryOp::Xor,
            _ => BinaryOp::Add,
        };
        let value = self.binary(op, total, part);
        if operator == ".eqv." { self.operation(Operation::Not, ty, vec![value]) } else { value }
    }

    /// A variable with the type and the bounds of another, unless those are not known or it may be absent.
    fn copy_of(&mut self, original: SymbolId, region: &Region, span: Span) -> Option<SymbolId> {
        let (own, rank, ty) =
            (self.symbols[original].attributes, self.symbols[original].rank, self.var(original).ty);
        let is_open = own.polymorphic && !own.is_movable() || own.assumed_rank;
        let is_pointee = matches!(self.var(original).storage, Storage::Pointee(_));
        let is_coarray = !self.symbols[original].cobounds.is_empty();
        (!(is_open || is_pointee || is_coarray || own.optional || own.callable)).then_some(())?;
        let is_deferred = own.deferred_length && own.is_movable();
        let whole = self.designate(Designator::whole(original, span));
        let length = (ty == Type::Char && !is_deferred).then(|| self.length_of(whole));
        let dim = |dim| {
            let [lower, upper] =
                [Side::Lower, Side::Upper].map(|side| self.bound(original, dim, side, span).ok());
            let narrow = |end: Expr| match end.as_int() {
                Some(value) if i32::try_from(value).is_ok() => Expr::int(Type::INT, value, span),
                _ => end,
            };
            Some(Dim { lower: narrow(lower?), upper: Some(narrow(upper?)) })
        };
        let dims: Vec<Dim> = (0..rank).map(dim).collect::<Option<_>>()?;
        let name = self.symbols[original].name.clone();
        let id = self.symbols.unnamed(region.scope, &name, span);
        let mut variable = Variable { length, dims, ..Variable::scalar(ty) };
        if own.is_movable() {
            variable.dims = deferred_dims(id, rank, span);
        } else if variable.bytes().is_none() {
            variable.storage = Storage::Automatic;
        }
        let Attributes { allocatable, pointer, polymorphic, target, ucs4, volatile, .. } = own;
        let symbol = &mut self.symbols[id];
        (symbol.entity, symbol.rank) = (Entity::Variable(variable), rank);
        symbol.attributes = Attributes {
            allocatable,
            pointer,
            polymorphic,
            target,
            ucs4,
            volatile,
            described: own.is_movable(),
            contiguous: own.contiguous && pointer,
            deferred_length: is_deferred,
            ..Attributes::default()
        };
        self.own().variables.push(id);
        Some(id)
    }
}
