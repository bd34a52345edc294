//! An intrinsic function as an actual argument: a small function of its own is made to stand for it.

use oxyc_ir::source::Span;
use oxyc_ir::{Place, Storage, Type, Var};

use super::lowerer::Lowerer;
use crate::builder::{Builder, Operation};
use crate::intrinsic::{self, Operand, Specific};

impl Lowerer<'_> {
    /// Gives that function's name.
    pub fn stand_in_for(&mut self, specific: Specific, span: Span) -> String {
        let options = self.code.options;
        let is_wide = options.default_real_8 || options.default_integer_8;
        let name = self.linker.own_name(&format!("{}{}", specific.name, if is_wide { "_8" } else { "" }));
        if !self.linker.first_need(&name) {
            return name;
        }
        let mut code = Builder::new(oxyc_ir::Unit::new(&name, span), self.code.sources, options);
        code.unit.recursive = options.recursive;
        let variable =
            |name, ty, storage| Var { storage, temporary: false, span, ..Var::temporary(name, ty) };
        let result = code.unit.vars.push(variable("value", specific.result, Storage::Local));
        code.unit.result = Some(result);
        for dummy in ["x", "y"].into_iter().take(specific.count) {
            code.unit.params.push(code.unit.vars.push(variable(dummy, specific.argument, Storage::Dummy)));
        }
        let values: Vec<_> =
            code.unit.params.iter().map(|&param| code.read(Place::of(param).at(span))).collect();
        let value = match intrinsic::function(specific.name) {
            Some(function) => {
                let operands = values.into_iter().map(|value| Some(Operand::Value(value))).collect();
                function.expand(&mut code, specific.result, operands)
            }
            // `LEN` is the one inquiry function that has a specific name.
            None => code.apply(Operation::Length, Type::LONG, values),
        };
        code.store(Place::of(result).at(span), value.number());
        code.unit.body = code.block;
        self.linker.add(code.unit, Some(span));
        name
    }
}
