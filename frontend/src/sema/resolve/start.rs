//! The initial values of pointers and of derived types. What static data cannot hold is assigned as the program runs.

use oxyc_ir::Type;

use super::failure::{Checked, fail};
use super::resolver::Resolver;
use crate::sema::expr::{Designator, Expr, ExprKind, Procedure};
use crate::sema::ids::SymbolId;
use crate::sema::stmt::{Pointing, Stmt, StmtKind};
use crate::sema::symbol::{Entity, Start, Storage, Variable};

impl Resolver<'_> {
    fn at_start(&mut self, id: SymbolId, kind: StmtKind) {
        let symbol = &self.symbols[id];
        let (scope, span, name) = (symbol.scope, symbol.span, format!("{}$started", symbol.name));
        let mut start = self.symbols[id].start.take().unwrap_or_else(|| {
            let flag = self.symbols.unnamed(scope, &name, span);
            self.symbols[flag].entity =
                Entity::Variable(Variable { storage: Storage::Static, ..Variable::scalar(Type::BOOL) });
            self.symbols[flag].attributes.global = self.symbols.module_of(id).is_some();
            self.own().variables.push(flag);
            Start { flag, statements: Vec::new() }
        });
        start.statements.push(Stmt { kind, span });
        self.symbols[id].start = Some(start);
    }

    /// Gives a static value to all of a variable of a derived type.
    pub fn give_record(&mut self, id: SymbolId, value: Expr) -> Checked<()> {
        self.symbols[id].attributes.saved = true;
        match self.image(id, &value)? {
            Some(image) => self.var_mut(id).initial = image,
            None => {
                let whole = self.designate(Designator::whole(id, value.span));
                self.at_start(id, StmtKind::Assign(whole, value))
            }
        }
        Ok(())
    }

    /// Of a static variable, unless it has been given a value.
    pub fn give_default(&mut self, id: SymbolId) -> Checked<()> {
        let (symbol, variable) = (&self.symbols[id], self.var(id));
        let is_unset = variable.initial.is_empty() && symbol.start.is_none();
        match self.symbols.default_of(variable.ty).cloned() {
            Some(default) if is_unset && !symbol.is_broken && !symbol.attributes.described => {
                self.give_record(id, default)
            }
            _ => Ok(()),
        }
    }

    /// Gives a pointer its initial target.
    pub fn aim(&mut self, pointer: Expr, target: Expr) -> Checked<()> {
        let root = pointer.designator().expect("it is a variable").root();
        let symbol = &self.symbols[root];
        if symbol.scope != self.at.scope || symbol.attributes.dummy || symbol.attributes.result {
            return fail(pointer.span, "this cannot have an initial target here", "use `=>` as a statement");
        }
        self.symbols[root].attributes.saved = true;
        let target = self.static_target(target)?;
        let kind = match target.kind {
            // Static storage starts as zeros.
            ExprKind::Null | ExprKind::Constant(_) if pointer.as_whole().is_some() => return Ok(()),
            ExprKind::Null => StmtKind::Nullify(vec![pointer]),
            ExprKind::Entry(_) => StmtKind::Assign(pointer, target),
            _ => StmtKind::Point(Pointing { pointer, target, lowers: Vec::new(), uppers: Vec::new() }.into()),
        };
        self.at_start(root, kind);
        Ok(())
    }

    /// A target that has one place for the whole run.
    pub fn static_target(&mut self, target: Expr) -> Checked<Expr> {
        let is_fixed = |part: &Designator| {
            let own = self.symbols[part.symbol].attributes;
            let is_automatic = self.var(part.symbol).storage == Storage::Automatic;
            !(own.dummy || own.result || own.described || own.callable || is_automatic)
                && part.parts().all(Expr::is_constant)
        };
        match target.designator() {
            Some(part) if part.path().all(is_fixed) => {
                let root = part.root();
                self.symbols[root].attributes.saved |= self.symbols.module_of(root).is_none();
            }
            None if !matches!(target.kind, ExprKind::Call(..) | ExprKind::Entry(Procedure::Dummy(_))) => {}
            _ => {
                return fail(
                    target.span,
                    "an initial target must have one place for the whole run",
                    "name a saved variable, with constant subscripts",
                );
            }
        }
        Ok(target)
    }
}
