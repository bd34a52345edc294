//! The variables that a unit shares with others: those of modules, and those that internal procedures use.

use oxyc_ir::{Area, AreaName, Arg, Dim, Expr, Place, Side, Storage, Text, Type, Var, VarId};

use super::call::pass_on;
use super::lowerer::Lowerer;
use crate::sema::{self, Entity, SymbolId};

impl Lowerer<'_> {
    /// Moves static storage that other units reach into an area of its own.
    pub fn share(&mut self, id: SymbolId, var: VarId) {
        let (symbol, var) = (&self.symbols[id], &mut self.code.unit.vars[var]);
        let (Storage::Static(initial), true) = (&var.storage, symbol.attributes.global) else { return };
        let (module, name) = match symbol.linked_as.as_ref().and_then(|linked| linked.split_once("::")) {
            Some((module, name)) => (Some(module), name),
            None => (self.symbols.module_of(id), symbol.name.as_str()),
        };
        let area = || Area {
            name: module.map_or(AreaName::None, |module| AreaName::Global {
                module: module.into(),
                name: name.into(),
            }),
            bytes: var.bytes().unwrap_or(0),
            // Its own unit comes first, unless that is in another object, which then has the values.
            initial: if symbol.scope == self.source.scope { initial.clone() } else { Vec::new() },
        };
        let area = *self.linker.globals.entry(id).or_insert_with(|| self.linker.program.areas.push(area()));
        var.storage = Storage::Area(area, 0);
    }

    /// The host's variables that the unit in hand is passed.
    pub fn captures(&self) -> &[SymbolId] {
        self.source.symbol.map_or(&[], |symbol| &self.symbols[symbol].captures)
    }

    /// Makes the parameters for a variable of the host: its address, and each bound that is not constant.
    pub fn receive(&mut self, id: SymbolId) -> Vec<VarId> {
        let symbol = &self.symbols[id];
        let named = |ty, storage| Var {
            storage,
            temporary: false,
            span: symbol.span,
            optional: symbol.attributes.optional,
            ..Var::temporary(&symbol.name, ty)
        };
        if symbol.attributes.described {
            return vec![self.receive_described(id)];
        }
        let mut params = Vec::new();
        let made = match &symbol.entity {
            Entity::Variable(variable) => {
                let mut bound = |declared: &sema::Expr| match declared.as_int() {
                    Some(value) => Expr::int(declared.ty, value),
                    None => {
                        let passed = Var { storage: Storage::Dummy, ..Var::temporary("bound", Type::LONG) };
                        params.push(self.code.unit.vars.push(passed));
                        self.code.unit.load(params[params.len() - 1])
                    }
                };
                let dim = |dim: &sema::Dim| Dim {
                    lower: bound(&dim.lower),
                    upper: dim.upper.as_ref().map(&mut bound),
                };
                let dims = variable.dims.iter().map(dim).collect();
                let len = variable.length.as_ref().and_then(sema::Expr::as_int).map(Expr::long);
                Var { dims, len, addressed: symbol.attributes.target, ..named(variable.ty, Storage::Dummy) }
            }
            Entity::DummyProcedure { has_length: true } => named(Type::Char, Storage::Procedure),
            _ => named(Type::INT, Storage::Procedure),
        };
        let var = self.code.unit.vars.push(made);
        self.vars.insert(id, var);
        self.loosen(id, var);
        params.insert(0, var);
        params
    }

    /// The arguments for [`Lowerer::receive`]'s parameters.
    pub fn lend(&mut self, id: SymbolId) -> Vec<Arg> {
        let var = self.var(id);
        let variable = match &self.symbols[id].entity {
            Entity::Variable(variable) => variable,
            entity => {
                return vec![pass_on(var, matches!(entity, Entity::DummyProcedure { has_length: true }))];
            }
        };
        if self.symbols[id].attributes.described {
            return vec![self.lend_described(id)];
        }
        let place = Place::of(var).at(self.code.span);
        let mut args =
            vec![if variable.ty == Type::Char { Arg::Text(Text::Place(place)) } else { Arg::Ref(place) }];
        for (position, dim) in variable.dims.iter().enumerate() {
            for (declared, side) in [(Some(&dim.lower), Side::Lower), (dim.upper.as_ref(), Side::Upper)] {
                if declared.is_some_and(|declared| declared.as_int().is_none()) {
                    args.push(Arg::Temp(self.code.bound(var, position, side)));
                }
            }
        }
        args
    }
}
