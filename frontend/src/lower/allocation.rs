//! Variables that have a dope vector, and the statements on allocatables.

use oxyc_ir::{BinaryOp, Dope, Expr, Place, Storage, Text, Type, Var, VarId, fold};

use super::lowerer::Lowerer;
use crate::builder::{Array, Axis};
use crate::sema::{self, Allocation, ExprKind, Intent, SymbolId};

impl Lowerer<'_> {
    /// Gives a variable's storage to its dope vector, and makes the variable lie where that says. Without `lowers` it has
    /// the bounds that are stored.
    pub fn describe(&mut self, id: SymbolId, var: VarId, mut len: Option<Expr>, lowers: Vec<Expr>) {
        let (symbol, code) = (&self.symbols[id], &mut self.code);
        let Var { ty, storage, optional, .. } = code.unit.vars[var].clone();
        let own = code.unit.vars.push(Var {
            storage: storage.clone(),
            optional,
            ..Dope::variable(&symbol.name, symbol.rank)
        });
        let (dope, mut passed) = (Dope::new(Place::of(own).at(symbol.span), symbol.rank), own);
        if ty == Type::Char && storage == Storage::Dummy {
            // It comes as a string does, with a hidden length.
            passed = code.unit.vars.push(Var {
                storage: Storage::Dummy,
                optional,
                ..Var::temporary("passed", ty)
            });
            let (dims, descriptor) = (code.unit.vars[own].dims.clone(), code.unit.descriptor(passed));
            len = len.or(Some(descriptor.element_bytes()));
            code.unit.vars[own] = Var::at("dope", Type::LONG, None, dims, descriptor.base());
        }
        let is_packed = symbol.attributes.allocatable || symbol.attributes.contiguous;
        let target = dope.assumed_shape(&symbol.name, ty, len, lowers, is_packed);
        code.unit.vars[var] = Var { span: symbol.span, addressed: symbol.attributes.target, ..target };
        if storage == Storage::Local {
            code.owned.push(dope.clone());
        }
        self.dopes.insert(id, (dope, passed));
        self.share(id, own);
    }

    pub fn dope(&mut self, id: SymbolId) -> Dope {
        self.var(id);
        self.dopes[&id].0.clone()
    }

    pub fn is_present(&mut self, dummy: SymbolId) -> Expr {
        let var = self.var(dummy);
        self.code.unit.descriptor(self.dopes.get(&dummy).map_or(var, |dope| dope.1)).is_present()
    }

    /// An allocatable that is `INTENT(OUT)` or the result starts with no storage.
    pub fn empty_outputs(&mut self) {
        for (id, symbol) in self.symbols.members(self.source.scope) {
            let own = symbol.attributes;
            if own.described && own.allocatable && (own.result || own.intent == Some(Intent::Out)) {
                let (dope, is_there) =
                    (self.dope(id), if own.optional { self.is_present(id) } else { Expr::bool(true) });
                self.code.when(is_there, |code| {
                    code.emit_all(if own.result { dope.nullify() } else { dope.release() })
                });
            }
        }
    }

    /// An allocatable of a `BLOCK` has none when that starts again.
    pub fn empty_locals(&mut self, scope: sema::ScopeId) {
        for (id, symbol) in self.symbols.members(scope) {
            if symbol.attributes.described
                && symbol.variable().is_some_and(|own| own.storage == sema::Storage::Local)
            {
                let dope = self.dope(id);
                self.code.emit_all(dope.release());
            }
        }
    }

    /// What `LBOUND` and `UBOUND` give for an expression.
    fn bounds_of(&mut self, source: &sema::Expr, array: &Array) -> Vec<(Expr, Expr)> {
        let has_own = match &source.kind {
            ExprKind::Designator(variable) => variable.has_own_bounds(),
            kind => matches!(kind, ExprKind::ConstantArray(_)),
        };
        let bounds = |axis: &Axis| {
            if has_own { (axis.origin.clone(), axis.last()) } else { (Expr::long(1), axis.extent()) }
        };
        array.axes.iter().map(bounds).collect()
    }

    /// The allocatable that an assignment may give a new shape.
    pub fn reshaped_by(&self, target: &sema::Expr, value: &sema::Expr) -> Option<SymbolId> {
        Some(target.as_whole()?.symbol)
            .filter(|&id| self.symbols[id].attributes.allocatable && value.rank == target.rank)
    }

    pub fn reassign(&mut self, id: SymbolId, source: &sema::Expr) {
        let (value, dope, var) = (self.array(source), self.dope(id), self.var(id));
        let bounds = self.bounds_of(source, &value);
        self.code.reallocate(&dope, var, &value, &bounds);
    }

    /// `ALLOCATE` if it `gives` storage, or else `DEALLOCATE`.
    pub fn allocation(&mut self, allocation: &Allocation, gives: bool) {
        let status = allocation.status.as_ref().map(|_| self.code.unit.new_temporary("status", Type::INT));
        let is_well = status.map_or(Expr::bool(true), |status| {
            self.code.set(status, fold::zero(Type::INT));
            Expr::binary(BinaryOp::Eq, self.code.unit.load(status), fold::zero(Type::INT))
        });
        let model =
            allocation.model.as_ref().map(|(source, is_copied)| (source, self.array(source), *is_copied));
        for (id, written) in &allocation.objects {
            let (dope, var) = (self.dope(*id), self.var(*id));
            let (step, ()) = self.capture(|this| {
                if !gives {
                    let at = this.code.sources.location(this.code.span);
                    return this.code.emit_all(dope.deallocate(status, &at, &this.symbols[*id].name));
                }
                let bounds = match &model {
                    Some((source, array, _)) if written.is_empty() => this.bounds_of(source, array),
                    _ => written
                        .iter()
                        .map(|[lower, upper]| (this.number(lower), this.number(upper)))
                        .collect(),
                };
                this.code.allocate(&dope, var, &bounds, status);
                let whole = this.code.whole(Place::of(var).at(this.code.span));
                let (fill, ()) = this.capture(|this| match (&model, this.symbols.default_of(whole.ty)) {
                    (Some((_, source, true)), _) => this.code.assign_array(var, &whole, source, None),
                    (_, Some(default)) => this.fill_array(&whole, default),
                    _ => {}
                });
                this.code.when(is_well.clone(), |code| code.block.extend(fill));
            });
            self.code.when(is_well.clone(), |code| code.block.extend(step));
        }
        let Some((variable, status)) = allocation.status.as_ref().zip(status) else { return };
        let place = self.variable(variable);
        self.code.store(place, self.code.unit.load(status));
        if let Some(message) = &allocation.message {
            let (message, said) =
                (self.text(message), if gives { CANNOT_ALLOCATE } else { CANNOT_DEALLOCATE });
            self.code.when(fold::not(is_well), |code| code.assign_text(message, Text::Literal(said.into())));
        }
    }
}

/// What gfortran gives `ERRMSG=`, whatever the cause.
const CANNOT_ALLOCATE: &str = "Attempt to allocate an allocated object";
const CANNOT_DEALLOCATE: &str = "Attempt to deallocate an unallocated object";
