//! `big = max(big, x)` in an innermost loop, in a form that vectorises.
//!
//! Stable Rust cannot tell LLVM to disregard NaNs, so the loop compares integers that are ordered as the
//! reals are. As in gfortran, a NaN gives either operand.

use oxyc_frontend::ir::{Do, Expr, ExprKind, Intrinsic, Place, Stmt, StmtKind, Type, VarId, visit};
use proc_macro2::TokenStream;
use quote::quote;

use super::data::element;
use super::function::Function;
use super::scopes::{defined, used};

/// The variable, `Min` or `Max`, and the other operand.
fn running_extreme(stmt: &Stmt) -> Option<(VarId, Intrinsic, &Expr)> {
    let StmtKind::Assign(place, Expr { ty: Type::Real(_), kind }) = &stmt.kind else { return None };
    let ExprKind::Intrinsic(which @ (Intrinsic::Min | Intrinsic::Max), operands) = kind else { return None };
    let own = operands.iter().position(|operand| operand.as_var() == Some(place.var))?;
    Some((place.var, *which, &operands[1 - own]))
}

impl Function<'_, '_> {
    /// The loop that `code` emits, with the conversions before and after it.
    pub fn with_keys(&mut self, counted: &Do, code: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let (mut is_plain, mut named) = (super::is_for_speed(self.unit), Vec::new());
        if is_plain && counted.body.iter().any(|stmt| running_extreme(stmt).is_some()) {
            visit::stmts(&counted.body, &mut |stmt| {
                is_plain &= matches!(stmt.kind, StmtKind::Assign(..) | StmtKind::If(..));
                named.extend(used(self.unit, stmt).into_iter().chain(defined(self.unit, stmt)));
            });
        }
        let is_sought = |&var: &VarId| {
            is_plain && !self.is_shared(var) && named.iter().filter(|&&other| other == var).count() == 2
        };
        let sought: Vec<VarId> =
            counted.body.iter().filter_map(running_extreme).map(|found| found.0).filter(is_sought).collect();
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for &var in &sought {
            let key = self.locals.fresh(&format!("{}_key", self.unit.vars[var].name));
            let (target, ty) = (self.target(&Place::of(var)), element(self.unit.vars[var].ty));
            before.extend(quote!(let mut #key = #target.key();));
            after.extend(quote!(#target = #ty::from_key(#key);));
            self.keys.insert(var, key);
        }
        let code = code(self);
        sought.iter().for_each(|var| _ = self.keys.remove(var));
        quote!(#before #code #after)
    }

    pub fn extreme_step(&mut self, stmt: &Stmt) -> Option<TokenStream> {
        let (var, which, other) = running_extreme(stmt)?;
        let (key, other) = (self.keys.get(&var)?.clone(), self.typed(other));
        let method = if which == Intrinsic::Min { quote!(min) } else { quote!(max) };
        Some(quote!(#key = #key.#method(#other.key());))
    }
}
