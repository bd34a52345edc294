//! Internal procedures that are passed on, or pointed to, and that use their host's variables.
//!
//! A call through an address can give one nothing but its own arguments. So whoever takes its address writes the
//! others into its *frame*, which is static, and takes the address of an entry that reads them from there.
//! A frame has an address and a length for each. Under `-frecursive` a host leaves the frame as it found it.

use oxyc_ir::{
    Area, AreaName, Arg, Block, Call, Callee, Dim, Expr, Place, StmtKind, Storage, Text, Type, Unit, Var,
    VarId,
};

use super::call::{forwarded, pass_on};
use super::lowerer::Lowerer;
use crate::builder::{Builder, on_leaving};
use crate::sema::{Procedure, SymbolId};

const FRAME: &str = "frame";
const BOUND: &str = "frame_bound";

impl Lowerer<'_> {
    /// Has a host that may be running twice restore the frames that its body writes.
    pub fn keep_frames(&mut self, body: &mut Block) {
        let code = &mut self.code;
        let is_host = code.unit.recursive && !code.unit.name.contains('$');
        let is_frame = |var: &Var| is_host && var.temporary && [FRAME, BOUND].contains(&var.name.as_str());
        let frames: Vec<_> = code.unit.vars.keys().filter(|&var| is_frame(&code.unit.vars[var])).collect();
        for frame in frames {
            let place = Place::of(frame);
            let own = if code.unit.vars[frame].is_array() { code.whole(place) } else { code.single(place) };
            let (save, saved) = code.aside(|code| code.copy_of(&own));
            on_leaving(body, &code.capture(|code| code.fill(&own, &saved, None)));
            body.splice(..0, save);
        }
    }

    fn entry_name(&self, procedure: SymbolId) -> String {
        format!("{}$entry", self.symbols[procedure].linked_name())
    }

    /// A variable over the frame, for so many arguments.
    fn frame(&mut self, procedure: SymbolId, count: usize) -> Var {
        let new = || Area { name: AreaName::None, bytes: 16 * count as u64, initial: Vec::new() };
        let area =
            *self.linker.globals.entry(procedure).or_insert_with(|| self.linker.program.areas.push(new()));
        let dims = [2, count as i64].map(|extent| Dim::new(Expr::long(0), Expr::long(extent - 1))).into();
        Var { dims, storage: Storage::Area(area, 0), ..Var::temporary(FRAME, Type::LONG) }
    }

    /// What stands for a procedure where it is not called.
    pub fn passed_procedure(&mut self, procedure: &Procedure) -> Callee {
        let Some(id) = procedure.symbol().filter(|&id| self.symbols[id].attributes.framed) else {
            return self.callee(procedure);
        };
        let args: Vec<_> =
            self.symbols[id].captures.iter().flat_map(|&captured| self.lend(captured)).collect();
        let frame = self.frame(id, args.len());
        let frame = self.code.unit.vars.push(frame);
        for (number, arg) in args.into_iter().enumerate() {
            let (address, length) = match arg {
                Arg::Procedure(callee, length) => (self.entry_of(callee), length),
                Arg::Temp(bound) => {
                    let held =
                        Var { storage: Storage::Static(Vec::new()), ..Var::temporary(BOUND, bound.ty) };
                    let held = self.code.unit.vars.push(held);
                    self.code.set(held, bound);
                    (self.code.unit.descriptor(held).base(), None)
                }
                Arg::Text(ref text @ Text::Place(ref place)) => {
                    (self.code.address_of(place), Some(self.code.text_length(text)))
                }
                _ => (self.code.address_of(arg.place().expect("a variable is lent")), None),
            };
            for (which, word) in [address].into_iter().chain(length).enumerate() {
                self.code.store(slot(frame, number, which), word);
            }
        }
        Callee::External(self.entry_name(id))
    }

    /// Makes that entry for the unit in hand, of whose parameters the first so many are its own.
    pub fn framed_entry(&mut self, id: SymbolId, own: usize) {
        let frame = self.frame(id, self.code.unit.params.len() - own);
        let inner = &self.code.unit;
        let unit = Unit { recursive: true, ..Unit::new(&self.entry_name(id), inner.span) };
        let mut code = Builder::new(unit, self.code.sources, self.code.options);
        let (frame, mut args) = (code.unit.vars.push(frame), Vec::new());
        for (position, declared) in inner.params.iter().map(|&param| &inner.vars[param]).enumerate() {
            let is_text = declared.ty == Type::Char;
            let var = if let Some(number) = position.checked_sub(own) {
                let [address, length] =
                    [0, 1].map(|which| Expr::load(Type::LONG, slot(frame, number, which)));
                let length = is_text.then_some(length);
                if declared.storage == Storage::Procedure {
                    let address = code.keep("procedure", address).as_var().expect("it is no constant");
                    args.push(Arg::Procedure(Callee::Dummy(address), length));
                    continue;
                }
                code.unit.vars.push(Var::at(&declared.name, declared.ty, length, Vec::new(), address))
            } else {
                code.unit.params.push(code.unit.vars.push(forwarded(declared)));
                code.unit.params[position]
            };
            args.push(match declared.storage {
                Storage::Procedure => pass_on(var, is_text),
                Storage::Value => Arg::Value(code.unit.load(var)),
                _ if is_text => Arg::Text(Text::Place(Place::of(var))),
                _ => Arg::Ref(Place::of(var)),
            });
        }
        let result = inner.result.map(|result| code.unit.vars.push(forwarded(&inner.vars[result])));
        code.emit(StmtKind::Call(Call { callee: Callee::External(inner.name.clone()), args, result }));
        self.linker.add(Unit { body: code.block, result, ..code.unit }, None);
    }
}

/// The address of an argument, or its length.
fn slot(frame: VarId, number: usize, which: usize) -> Place {
    Place::element(frame, [which, number].map(|index| Expr::long(index as i64)).into())
}
