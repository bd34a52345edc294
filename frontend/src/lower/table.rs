//! The tables of types, which polymorphic objects lead to.
//!
//! | word | holds |
//! |---|---|
//! | 0 | a hash of the type's identity. Each object file has tables of its own, so their addresses tell nothing |
//! | 1 | the address of its parent's table, or 0 |
//! | 2, 3, 4 | the addresses of its routines that initialise, deepen and destroy, or 0 |
//! | 5 and on | those of its bindings |
//!
//! Static data can hold no address, so a function fills the table at its first call.

use std::mem::take;

use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, Dim, Expr, Place, StmtKind, Storage, Type, Unit, Var, build, library, print,
};

use super::lowerer::Lowerer;
use super::ownership::Tending;
use crate::builder::{Builder, Handle};
use crate::sema::{self, Kinship};

const PARENT: usize = 1;
const TENDING: usize = 2;
const BINDINGS: usize = 5;

/// FNV-1a, made odd so that it is never 0.
fn hash(text: &str) -> i64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    (text.bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 1 | 1) as i64
}

impl Lowerer<'_> {
    /// A routine for a type that the program has once. `body` gives it its parameters and its statements.
    pub fn generated(&mut self, verb: &str, ty: Type, body: impl FnOnce(&mut Self)) -> Callee {
        let noun = match self.code.layouts.records.of(ty) {
            Some(record) => record.name.replace('.', "$"),
            None => print::type_name(ty).replace('*', "$$"),
        };
        let name = self.linker.own_name(&format!("{verb}_{noun}"));
        if self.linker.first_need(&name) {
            let span = self.symbols.type_of(ty).map_or(self.code.span, |(symbol, _)| symbol.span);
            let unit = Unit { recursive: true, ..Unit::new(&name, span) };
            let mut own = Builder::new(unit, self.code.sources, self.code.options);
            own.layouts = self.code.layouts.clone();
            let outer = std::mem::replace(&mut self.code, own);
            // A default value may name a module's variable.
            let names = (take(&mut self.vars), take(&mut self.unshaped), take(&mut self.carriers));
            body(self);
            (self.vars, self.unshaped, self.carriers) = names;
            let mut own = std::mem::replace(&mut self.code, outer);
            let mut block = take(&mut own.block);
            own.spell_out_records(&mut block);
            self.linker.add(Unit { body: block, ..own.unit }, None);
        }
        Callee::External(name)
    }

    fn hash_of(&self, ty: Type) -> Expr {
        Expr::long(match self.symbols.derived(ty) {
            Some(derived) => hash(&derived.identity),
            None if ty.is_record() => hash("*"),
            None => hash(&print::type_name(ty).to_uppercase()),
        })
    }

    /// The address of a type's table.
    pub fn table(&mut self, ty: Type) -> Expr {
        let callee = self.generated("table", ty, |this| this.table_body(ty));
        let result = self.code.unit.new_temporary("table", Type::LONG);
        self.code.emit(StmtKind::Call(Call { callee, args: Vec::new(), result: Some(result) }));
        self.code.unit.load(result)
    }

    fn table_body(&mut self, ty: Type) {
        let symbols = self.symbols;
        let bindings = symbols.derived(ty).map_or(&[][..], |derived| &derived.bindings);
        let dims = vec![Dim::new(Expr::long(0), Expr::long((BINDINGS + bindings.len()) as i64 - 1))];
        let table = Var { dims, storage: Storage::Static(Vec::new()), ..Var::temporary("table", Type::LONG) };
        let table = self.code.unit.vars.push(table);
        let word = |number: usize| Place::element(table, vec![Expr::long(number as i64)]);
        let (fill, ()) = self.capture(|this| {
            if let Some(parent) = symbols.ancestors(ty).nth(1) {
                let parent = this.table(parent);
                this.code.store(word(PARENT), parent);
            }
            let tending = Tending::all().map(|each| this.routine_of(&each, ty));
            let bound = bindings.iter().map(|binding| {
                (!binding.is_deferred)
                    .then(|| Callee::External(symbols[binding.procedure].linked_name().to_owned()))
            });
            for (number, callee) in (TENDING..).zip(tending.into_iter().chain(bound)) {
                let address = callee.map(|callee| this.entry_of(callee));
                address.into_iter().for_each(|address| this.code.store(word(number), address));
            }
            this.code.store(word(0), this.hash_of(ty));
        });
        let code = &mut self.code;
        code.when(Expr::binary(BinaryOp::Eq, Expr::load(Type::LONG, word(0)), Expr::long(0)), |code| {
            code.block.extend(fill)
        });
        let result = code.unit.new_temporary("address", Type::LONG);
        code.unit.result = Some(result);
        code.set(result, code.unit.descriptor(table).base());
    }

    /// The address of a procedure.
    pub fn entry_of(&mut self, callee: Callee) -> Expr {
        self.code.runtime_value(&library::LOC, [Arg::Procedure(callee, None)])
    }

    /// The procedure at an address.
    pub fn callee_at(&mut self, address: Expr) -> Callee {
        let pointer = self.code.unit.new_temporary("procedure", Type::LONG);
        self.code.set(pointer, address);
        Callee::Dummy(pointer)
    }

    fn word_in(&mut self, table: Expr, number: usize) -> Expr {
        self.code.word_at(build::plus(table, 8 * number as i64))
    }

    pub fn tending_in(&mut self, table: Expr, tending: &Tending) -> Expr {
        self.word_in(table, TENDING + tending.number())
    }

    pub fn binding_of(&mut self, object: &sema::Expr, number: usize) -> Expr {
        let table = self.dynamic_table(object);
        self.word_in(table, BINDINGS + number)
    }

    fn dynamic_table(&mut self, value: &sema::Expr) -> Expr {
        if !self.symbols.is_polymorphic(value) {
            return self.table(value.ty);
        }
        if !self.symbols.attributes_of(value).is_movable() {
            return self.object(value).table.expect("it is polymorphic");
        }
        let handle = self.handle_of(value);
        self.table_or_declared(&handle)
    }

    /// What has no storage has its declared type.
    pub fn table_or_declared(&mut self, handle: &Handle) -> Expr {
        let table = self.code.unit.new_temporary("table", Type::LONG);
        self.code.set(table, handle.read_table().expect("it is polymorphic"));
        let (declared, ()) = self.capture(|this| {
            let declared = this.table(handle.form.ty);
            this.code.set(table, declared);
        });
        self.code.when(oxyc_ir::fold::not(handle.dope.is_set()), |code| code.block.extend(declared));
        self.code.unit.load(table)
    }

    /// Of a selector of `SELECT TYPE`.
    pub fn is_type(&mut self, object: &sema::Expr, kinship: Kinship, ty: Type) -> Expr {
        let table = self.dynamic_table(object);
        self.is_kin(table, kinship, self.hash_of(ty))
    }

    pub fn is_type_of(&mut self, pair: &[sema::Expr; 2], kinship: Kinship) -> Expr {
        let [table, other] = pair.each_ref().map(|object| self.dynamic_table(object));
        let hash = self.word_in(other, 0);
        let holds = self.is_kin(table, kinship, hash.clone());
        if kinship == Kinship::Same || !self.symbols.is_unlimited(pair[1].ty) {
            return holds;
        }
        // All types extend that of a `CLASS(*)` with no storage.
        build::any([holds, Expr::binary(BinaryOp::Eq, hash, self.hash_of(pair[1].ty))])
    }

    fn is_kin(&mut self, table: Expr, kinship: Kinship, hash: Expr) -> Expr {
        let rung = self.code.unit.new_temporary("table", Type::LONG);
        self.code.set(rung, table);
        let table = self.code.unit.load(rung);
        let (own, is_set) =
            (self.word_in(table.clone(), 0), Expr::binary(BinaryOp::Ne, table.clone(), Expr::long(0)));
        let has =
            |op| Expr::select(is_set.clone(), Expr::binary(op, own.clone(), hash.clone()), Expr::bool(false));
        if kinship == Kinship::Extends {
            let parent = self.word_in(table, PARENT);
            let climb = self.code.capture(|code| code.set(rung, parent));
            self.code.emit(StmtKind::While(has(BinaryOp::Ne), climb));
        }
        has(BinaryOp::Eq)
    }
}
