//! Units that get or set a floating-point flag or mode.

use std::collections::HashSet;

use oxyc_ir::{
    Arg, Block, Call, Callee, Expr, Stmt, StmtKind, Type, UnitKind, build, library, split_module, visit,
};

use super::lowerer::Lowerer;
use crate::builder::{Axis, on_leaving};

/// The integers in C's `fenv_t`.
const ENVIRONMENT: i64 = 8;

fn touches_environment(body: &Block) -> bool {
    let mut touches = false;
    visit::stmts(body, &mut |stmt| {
        if let StmtKind::Call(Call { callee: Callee::External(name), .. }) = &stmt.kind
            && let (Some("ieee_exceptions" | "ieee_arithmetic"), name) = split_module(name)
        {
            touches |= name.starts_with("ieee_get_") || name.starts_with("ieee_set_");
        }
    });
    touches
}

impl Lowerer<'_> {
    /// As in gfortran, such a procedure has an environment of its own, and what is assigned to a `VOLATILE` variable
    /// is really computed there.
    pub fn keep_environment(&mut self, body: &mut Block) {
        let is_supplied = matches!(split_module(&self.code.unit.name).0, Some("ieee_arithmetic"));
        if !self.symbols.modules.contains_key("ieee_exceptions") || is_supplied || !touches_environment(body)
        {
            return;
        }
        let volatile: HashSet<_> = self
            .vars
            .iter()
            .filter(|(id, _)| self.symbols[**id].attributes.volatile)
            .map(|(_, &var)| var)
            .collect();
        let code = &mut self.code;
        visit::rewrite(body, &mut |stmt, block| {
            // The optimiser cannot see what the runtime does with an address.
            let shown = match &stmt.kind {
                StmtKind::Assign(place, _) if volatile.contains(&place.var) => {
                    let address = code.unit.new_temporary("address", Type::LONG);
                    Some(build::call(stmt.span, &library::LOC, [Arg::Ref(place.clone())], Some(address)))
                }
                _ => None,
            };
            block.extend([stmt].into_iter().chain(shown));
        });
        if code.unit.kind == UnitKind::Procedure {
            let saved = code
                .temporary("environment", Type::INT, None, &[Axis::of(Expr::long(ENVIRONMENT))])
                .variable();
            let [enter, leave] = ["enter", "leave"].map(|name| {
                let (callee, args) =
                    (Callee::External(format!("ieee_exceptions::{name}")), vec![Arg::Ref(saved.clone())]);
                Stmt::new(code.span, StmtKind::Call(Call { callee, args, result: None }))
            });
            body.insert(0, enter);
            on_leaving(body, &vec![leave]);
        }
    }
}
