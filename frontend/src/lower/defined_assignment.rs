//! Assigning a record whose components have assignments of their own.

use oxyc_ir::{Call, Callee, ComponentId, Expr, Place, Type};

use super::elemental::Way;
use super::lowerer::Lowerer;
use crate::builder::{Array, Builder, record_place};
use crate::sema::SymbolId;

/// What is done for each element of a component.
enum Step {
    /// With the ways of the variable and of the value.
    Call(Callee, Vec<Way>),
    Within(Vec<(ComponentId, Step)>),
}

impl Lowerer<'_> {
    /// Calls those procedures, and then has the target and the values exchange these components. So the values, which
    /// must be a copy, hold all that the target is to have.
    pub fn assign_components(&mut self, target: &Array, values: &Array, mask: Option<&Array>) {
        let steps = self.assignment_steps(target.ty);
        if steps.is_empty() {
            return;
        }
        self.code.for_each(&target.axes, |code, at| {
            code.masked(mask, at, |code| {
                let records = [target, values].map(|array| record_place(array.at(code, at)));
                take_steps(code, &steps, records)
            })
        });
    }

    fn assignment_steps(&mut self, ty: Type) -> Vec<(ComponentId, Step)> {
        let symbols = self.symbols;
        let step = |&id: &SymbolId| {
            let own = symbols.declared_type(id);
            let step = match symbols.assignment_of(id) {
                Some(procedure) => {
                    let dummies =
                        symbols[procedure].interface.iter().flat_map(|each| each.dummies.iter().flatten());
                    let ways = dummies.map(|&dummy| self.way_for(dummy, own)).collect();
                    Step::Call(Callee::External(symbols[procedure].linked_name().to_owned()), ways)
                }
                None if !symbols[id].attributes.described && symbols.has_assigned_component(own) => {
                    Step::Within(self.assignment_steps(own))
                }
                None => return None,
            };
            Some((self.component_id(id), step))
        };
        symbols.components(ty).iter().filter_map(step).collect()
    }

    fn way_for(&mut self, dummy: SymbolId, ty: Type) -> Way {
        if !self.symbols[dummy].attributes.polymorphic {
            return Way::Reference;
        }
        let (handle, table) = (self.handle_for(dummy), self.table(ty));
        self.code.set_dynamic(&handle, Expr::long(ty.bytes() as i64), Some(table));
        Way::Handle(handle.dope)
    }
}

fn take_steps(code: &mut Builder, steps: &[(ComponentId, Step)], records: [Place; 2]) {
    for (id, step) in steps {
        let components = records.clone().map(|record| code.component_array(record, *id));
        code.for_each(&components[0].axes, |code, at| {
            let [to, from] = components.each_ref().map(|component| component.at(code, at));
            let (callee, ways) = match step {
                Step::Within(steps) => return take_steps(code, steps, [to, from].map(record_place)),
                Step::Call(callee, ways) => (callee.clone(), ways),
            };
            let args =
                ways.iter().zip([&to, &from]).map(|(way, each)| way.argument(code, each.clone())).collect();
            code.emit_call(Call { callee, args, result: None });
            let assigned = code.keep("assigned", to.clone().number());
            code.put(to, from.clone());
            code.put(from, assigned.into());
        });
    }
}
