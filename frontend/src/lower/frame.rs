//! Internal procedures that are passed on, or pointed to, and that use their host's variables.
//!
//! A call through an address can give one nothing but its own arguments. So its host writes the others into a *frame*,
//! and what is passed is an entry that reads them from there. A frame has an address and a length for each.
//!
//! The frame is static, unless the host may be running twice. Each run then has a frame and a *closure* of its own:
//! a few instructions that note the frame's address in a static word, and go on to the entry.

use oxyc_ir::{
    Area, AreaName, Arg, Block, Call, Callee, Dim, Expr, Place, StmtKind, Storage, Text, Type, Unit, Var,
    VarId, library,
};

use super::call::{forwarded, pass_on};
use super::lowerer::Lowerer;
use crate::builder::Builder;
use crate::sema::{Procedure, SymbolId};

impl Lowerer<'_> {
    /// Fills the frames of the internal procedures of the unit in hand. Gives what must run when it is left.
    pub fn make_frames(&mut self) -> Block {
        let symbols = self.symbols;
        let framed = symbols.members(self.source.scope).filter(|(_, own)| own.attributes.framed);
        let framed: Vec<_> = framed.map(|(id, _)| id).collect();
        let closures: Vec<_> = framed.iter().copied().filter(|&id| self.has_closure(id)).collect();
        for &id in &closures {
            let (word, entry) =
                (self.static_frame(id, 1), self.entry_of(Callee::External(self.entry_name(id))));
            let word = self.code.unit.vars.push(word);
            let args = [self.code.unit.descriptor(word).base(), entry].map(Arg::Value);
            let closure = self.code.runtime_value(&library::CLOSURE_MAKE, args);
            let var = self.code.unit.new_temporary(&symbols[id].name, Type::LONG);
            self.code.set(var, closure);
            self.vars.insert(id, var);
        }
        framed.into_iter().for_each(|id| self.fill_frame(id));
        let closures: Vec<_> = closures.iter().map(|id| self.code.unit.load(self.vars[id])).collect();
        self.code.capture(|code| {
            closures
                .into_iter()
                .for_each(|closure| code.runtime(&library::CLOSURE_FREE, [Arg::Value(closure)]))
        })
    }

    /// Such a procedure captures its own address.
    fn has_closure(&self, procedure: SymbolId) -> bool {
        self.symbols[procedure].captures.contains(&procedure)
    }

    fn entry_name(&self, procedure: SymbolId) -> String {
        format!("{}$entry", self.symbols[procedure].linked_name())
    }

    /// A variable over the frame, for so many arguments.
    fn static_frame(&mut self, procedure: SymbolId, count: usize) -> Var {
        let new = || Area { name: AreaName::None, bytes: 16 * count as u64, initial: Vec::new() };
        let area =
            *self.linker.globals.entry(procedure).or_insert_with(|| self.linker.program.areas.push(new()));
        Var { storage: Storage::Area(area, 0), ..frame(count) }
    }

    /// What stands for a procedure where it is not called.
    pub fn passed_procedure(&mut self, procedure: &Procedure) -> Callee {
        let Some(id) = procedure.symbol().filter(|&id| self.symbols[id].attributes.framed) else {
            return self.callee(procedure);
        };
        if self.has_closure(id) {
            Callee::Dummy(self.vars[&id])
        } else {
            Callee::External(self.entry_name(id))
        }
    }

    fn fill_frame(&mut self, id: SymbolId) {
        let args: Vec<_> =
            self.symbols[id].captures.iter().flat_map(|&captured| self.lend(captured)).collect();
        let frame = if self.has_closure(id) { frame(args.len()) } else { self.static_frame(id, args.len()) };
        let frame = self.code.unit.vars.push(frame);
        for (number, arg) in args.into_iter().enumerate() {
            let (address, length) = match arg {
                Arg::Procedure(callee, length) => (self.entry_of(callee), length),
                Arg::Temp(bound) => {
                    let held = self.code.unit.new_temporary("bound", bound.ty);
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
        if self.has_closure(id) {
            let args = [self.code.unit.load(self.vars[&id]), self.code.unit.descriptor(frame).base()];
            self.code.runtime(&library::CLOSURE_AIM, args.map(Arg::Value));
        }
    }

    /// Makes that entry for the unit in hand, of whose parameters the first so many are its own.
    pub fn framed_entry(&mut self, id: SymbolId, own: usize) {
        let (count, has_closure) = (self.code.unit.params.len() - own, self.has_closure(id));
        let stored = self.static_frame(id, if has_closure { 1 } else { count });
        let inner = &self.code.unit;
        let unit = Unit { recursive: true, ..Unit::new(&self.entry_name(id), inner.span) };
        let mut code = Builder::new(unit, self.code.sources, self.code.options);
        let (mut frame, mut args) = (code.unit.vars.push(stored), Vec::new());
        if has_closure {
            let address = code.keep("frame", Expr::load(Type::LONG, slot(frame, 0, 0)));
            frame = code.unit.vars.push(Var::at("frame", Type::LONG, None, self::frame(count).dims, address));
        }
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

/// A local frame for so many arguments.
fn frame(count: usize) -> Var {
    let dims = [2, count as i64].map(|extent| Dim::new(Expr::long(0), Expr::long(extent - 1))).into();
    Var { dims, ..Var::temporary("frame", Type::LONG) }
}

/// The address of an argument, or its length.
fn slot(frame: VarId, number: usize, which: usize) -> Place {
    Place::element(frame, [which, number].map(|index| Expr::long(index as i64)).into())
}
