//! The routine that destroys the values of a type: it calls their final procedures, and frees their allocatables.

use oxyc_ir::{
    Arg, BinaryOp, Call, Callee, ComponentId, Dim, Duty, Expr, Place, StmtKind, Type, Var, build, fold,
};

use super::lowerer::Lowerer;
use super::ownership::{Doomed, Tending};
use crate::builder::{Array, Object, Pick, record_place};
use crate::sema::SymbolId;

impl Doomed {
    fn compare(&self, op: BinaryOp, rank: i64) -> Expr {
        Expr::binary(op, self.rank.clone(), Expr::long(rank))
    }
}

impl Lowerer<'_> {
    /// A type's own final procedure comes first, then its components, and its parent last.
    pub fn destroy(&mut self, doomed: &Doomed, ty: Type) {
        let (symbols, all) = (self.symbols, self.code.whole(Place::of(doomed.values)));
        let mut parts = self.code.pick(&all, vec![Pick::Triplet([None, Some(doomed.count.clone()), None])]);
        for own in symbols.ancestors(ty).take_while(|&own| symbols.needs_destroying(own)) {
            if own != ty {
                parts = self.code.component_of_each(parts, ComponentId(0), Vec::new());
            }
            self.finalise(doomed, &parts);
            let index = self.code.unit.new_temporary("index", Type::LONG);
            let (body, ()) = self.capture(|this| {
                let position = build::plus(this.code.unit.load(index), -1);
                let record = record_place(parts.at(&mut this.code, &[position]));
                this.destroy_components(record, doomed.compare(BinaryOp::Ne, Duty::ONLY_FREED));
            });
            if !body.is_empty() {
                self.code.emit_loop(index, [Expr::long(1), doomed.count.clone(), Expr::long(1)], body);
            }
        }
    }

    /// One that has the very rank goes before one that takes any.
    fn finalise(&mut self, doomed: &Doomed, parts: &Array) {
        let symbols = self.symbols;
        let describe = |&id: &SymbolId| {
            let interface = symbols[id].interface.as_ref()?;
            let dummy = interface.dummies[0].filter(|&dummy| symbols[dummy].variable().is_some())?;
            Some((interface.is_elemental || symbols[dummy].attributes.assumed_rank, id, dummy))
        };
        let finals = &symbols.derived(parts.ty).expect("it is a derived type").finals;
        let mut finals: Vec<_> = finals.iter().filter_map(describe).collect();
        finals.sort();
        let chain = finals.into_iter().rfold(Vec::new(), |otherwise, (takes_any, id, dummy)| {
            let (call, ()) = self.capture(|this| this.call_final(doomed, parts, id, dummy));
            let fits = match takes_any {
                true => doomed.compare(BinaryOp::Ne, Duty::ONLY_FREED),
                false => doomed.compare(BinaryOp::Eq, symbols[dummy].rank as i64),
            };
            self.code.capture(|code| code.emit(StmtKind::If(fits, call, otherwise)))
        });
        self.code.block.extend(chain);
    }

    fn call_final(&mut self, doomed: &Doomed, parts: &Array, procedure: SymbolId, dummy: SymbolId) {
        let callee = Callee::External(self.symbols[procedure].linked_name().to_owned());
        let call = |place| Call { callee, args: vec![Arg::Ref(place)], result: None };
        let (rank, own) = (self.symbols[dummy].rank, self.symbols[dummy].attributes);
        if rank == 0 {
            return self
                .code
                .for_elements(parts, |code, element| code.emit_call(call(record_place(element))));
        }
        let start = self.code.contiguous(parts, true);
        if !own.described {
            return self.code.emit_call(call(start));
        }
        let dim = |dim: i64| {
            let extent = Expr::load(Type::LONG, Place::element(doomed.extents, vec![Expr::long(dim + 1)]));
            Dim::new(Expr::long(1), fold::select(doomed.compare(BinaryOp::Gt, dim), extent, Expr::long(1)))
        };
        let (dims, address) = ((0..rank as i64).map(dim).collect(), self.code.address_of(&start));
        let view = self.code.unit.vars.push(Var::at("values", parts.ty, None, dims, address));
        let handle = self.handle_for(dummy);
        self.point(&handle, &Object { view, size: parts.element_bytes(), table: None });
        self.code.emit(handle.dope.set_rank(parts.ty, doomed.rank.clone()));
        self.code.hand_copies_to(start.var, handle.dope.place.var, None);
        self.code.emit_call(call(handle.dope.place));
    }

    /// Those that its own type declares.
    fn destroy_components(&mut self, record: Place, finalises: Expr) {
        let (symbols, ty) = (self.symbols, self.code.type_of(&record));
        let own = symbols.components(ty).iter().skip(usize::from(symbols.ancestors(ty).count() > 1));
        for &id in own.filter(|&&id| !symbols[id].attributes.pointer) {
            if symbols[id].attributes.allocatable {
                let var = self.component(record.clone(), id).var;
                self.release(&self.code.handles[&var].clone(), finalises.clone());
            } else if symbols.declared_type(id).is_record() {
                let whole = self.component(record.clone(), id);
                self.tend_whole(Tending::Destroy(finalises.clone()), whole, None);
            }
        }
    }
}
