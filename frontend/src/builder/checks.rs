//! What `--check` tests where no element is touched. A pass checks the elements.

use oxyc_ir::*;

use super::array::{Array, Section};
use super::code::Builder;
use super::form::Handle;

impl Builder<'_> {
    fn title(&self, name: &str) -> Arg {
        Arg::Text(Text::Literal(format!("{}: `{name}`", self.sources.location(self.span)).into_bytes()))
    }

    fn check(&mut self, function: &'static RuntimeFn, values: impl IntoIterator<Item = Expr>, name: &str) {
        let args = values.into_iter().map(Arg::Value).chain([self.title(name)]).collect();
        let result = Some(self.unit.new_temporary("checked", Type::LONG));
        self.emit(StmtKind::Call(Call { callee: Callee::Runtime(function), args, result }));
    }

    /// Of an allocatable, a pointer or a pointer to a procedure.
    pub fn check_address(&mut self, address: Expr, name: &str) {
        if self.options.flags.checks_pointers {
            self.check(&library::CHECK_ADDRESS, [address], name);
        }
    }

    /// Of a section that is passed or pointed to, whose ends may never be touched.
    pub fn check_ends(&mut self, array: &Array) {
        let Some(Section { first, steps }) = array.section.as_ref().filter(|_| self.options.flags.check)
        else {
            return;
        };
        let var = &self.unit.vars[first.var];
        if var.temporary || first.has_component() {
            return;
        }
        let (name, firsts) =
            (var.name.clone(), first.subscripts().iter().map(|first| first.clone().to(Type::LONG)));
        let mut ends: Vec<_> = firsts.enumerate().collect();
        for ((dim, step), axis) in steps.iter().zip(&array.axes) {
            ends.push((*dim, build::add(&ends[*dim].1, build::mul(step, build::plus(axis.extent(), -1)))));
        }
        self.when(fold::binary(BinaryOp::Gt, array.size(), Expr::long(0)), |code| {
            for (dim, end) in ends {
                let descriptor = code.unit.descriptor(first.var);
                let (lower, upper) =
                    (descriptor.lower(dim), descriptor.upper(dim).unwrap_or(Expr::long(i64::MAX)));
                code.check(
                    &library::CHECK_SUBSCRIPT,
                    [end, lower, upper, Expr::int(Type::INT, dim as i64 + 1)],
                    &name,
                );
            }
        });
    }

    /// Of a pointer that is given a shape of its own.
    pub fn check_covers(&mut self, pointer: &Handle, target: VarId, shaped: VarId) {
        if self.options.flags.check {
            let [has, wants] = [target, shaped].map(|var| self.whole(Place::of(var)).size());
            let message = format!("`{}` is given more elements than its target has", pointer.form.name);
            self.when(fold::binary(BinaryOp::Gt, wants, has), |code| {
                code.fail(Arg::Text(Text::Literal(message.into_bytes())))
            });
        }
    }
}
