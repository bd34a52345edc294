//! The items of a list that a procedure of the program transfers.

use oxyc_ir::library::{IO_CHILD_BEGIN, IO_CHILD_END, MOST_DEFINED};
use oxyc_ir::{Arg, Expr, Place, Text, Type, Var, fold};

use super::lowerer::Lowerer;
use crate::builder::{Axis, Pick};
use crate::sema::{self, Procedure};

const MESSAGE_LENGTH: i64 = 256;

impl Lowerer<'_> {
    pub fn defined_item(&mut self, value: &sema::Expr, procedure: &Procedure) {
        let source = sema::Call { callee: procedure.clone(), args: Vec::new() };
        let interface = source.interface(self.symbols).expect("it is a specific");
        let dummies: Vec<_> = interface.dummies.iter().flatten().copied().collect();
        let (callee, (elements, way)) = (self.callee(procedure), self.elements(dummies[0], value, false));
        let code = &mut self.code;
        let numbers = code.temporary("numbers", Type::INT, None, &[Axis::of(Expr::long(3 + MOST_DEFINED))]);
        let [unit, length, count] = [0, 1, 2].map(|position| numbers.nth(code, position).number());
        let [iotype, message] = [("iotype", MOST_DEFINED), ("iomsg", MESSAGE_LENGTH)]
            .map(|(name, length)| Text::Place(Place::of(code.text_temporary(name, Expr::long(length)))));
        // A variable that an address may reach keeps the program on one PE, as the runtime needs.
        let status = code.unit.vars.push(Var { addressed: true, ..Var::temporary("iostat", Type::INT) });
        let mut args = vec![Arg::Temp(unit)];
        let (setup, ()) = self.capture(|this| {
            this.code.set(status, fold::zero(Type::INT));
            this.code.assign_text(message.clone(), Text::Literal(Vec::new()));
            let &[_, _, _, list, _, _] = &dummies[..] else { return };
            let (handle, code) = (this.handle_for(list), &mut this.code);
            let last = oxyc_ir::build::plus(count, 3);
            let values = code.pick(&numbers, vec![Pick::Triplet([Some(Expr::long(4)), Some(last), None])]);
            let view = code.view(&values).expect("it is a section");
            let fields = handle.dope.associate(&mut code.unit, view);
            code.emit_all(fields);
            args.extend([
                Arg::Text(code.slice(iotype.clone(), Expr::long(1), length)),
                Arg::Ref(handle.dope.place),
            ]);
        });
        args.extend([Arg::Ref(Place::of(status)), Arg::Text(message.clone())]);
        let mut call = self.call_with(&source, callee, args);
        self.code.for_elements(&elements, |code, element| {
            let is_due =
                code.runtime_value(&IO_CHILD_BEGIN, [Arg::Text(iotype), Arg::Ref(numbers.variable())]);
            code.when(is_due, |code| {
                code.block.extend(setup);
                call.args.insert(0, way.argument(code, element));
                code.emit_call(call);
                code.runtime(&IO_CHILD_END, [Arg::Value(code.unit.load(status)), Arg::Text(message)]);
            });
        });
    }
}
