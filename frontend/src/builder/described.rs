//! Arrays that lie where a dope vector says, and assignments that give an allocatable its shape.

use oxyc_ir::indirect::Triplet;
use oxyc_ir::*;

use super::array::{Array, Axis};
use super::code::Builder;
use super::overlap::calls_procedure;

impl Builder<'_> {
    pub fn emit_all(&mut self, kinds: Vec<StmtKind>) {
        kinds.into_iter().for_each(|kind| self.emit(kind));
    }

    pub fn may_be_strided(&self, var: VarId) -> bool {
        self.unit.vars[var]
            .indirect()
            .is_some_and(|own| own.strides.first().is_some_and(|first| first.as_int() != Some(1)))
    }

    /// A variable that lies over a section.
    pub fn view(&mut self, array: &Array) -> Option<VarId> {
        let section = array.section.as_ref()?;
        let triplet = |((dim, step), axis): (&(usize, Expr), &Axis)| Triplet {
            dim: *dim,
            extent: axis.extent(),
            step: step.clone(),
        };
        let triplets: Vec<_> = section.steps.iter().zip(&array.axes).map(triplet).collect();
        let view = indirect::section(&self.layouts.records, &self.unit, &section.first, &triplets);
        Some(self.unit.vars.push(view))
    }

    /// Contiguous storage with an array's type and extents.
    pub fn at_address(&mut self, like: &Array, address: Expr) -> VarId {
        let dims = like.axes.iter().map(|axis| Dim::new(Expr::long(1), axis.extent())).collect();
        self.unit.vars.push(Var::at("packed", like.ty, like.length.clone(), dims, address))
    }

    pub fn new_dope(&mut self, name: &str, rank: usize) -> Dope {
        Dope::new(Place::of(self.unit.vars.push(Dope::variable(name, rank))).at(self.span), rank)
    }

    /// One that starts with no storage, and is freed when the unit returns.
    pub fn owned_dope(&mut self, name: &str, rank: usize) -> Dope {
        let dope = self.new_dope(name, rank);
        self.owned.push(dope.clone());
        dope
    }

    /// Gives storage to the dope of a variable like `target`.
    pub fn allocate(&mut self, dope: &Dope, target: VarId, bounds: &[(Expr, Expr)], status: Option<VarId>) {
        let (Var { ty, len, name, .. }, at) = (&self.unit.vars[target], self.sources.location(self.span));
        self.emit_all(dope.allocate(*ty, len.clone(), bounds, status, &at, name));
    }

    /// Assigns to all of an allocatable, which gets these bounds unless it has the value's shape.
    pub fn reallocate(&mut self, dope: &Dope, variable: VarId, value: &Array, bounds: &[(Expr, Expr)]) {
        let target = self.whole(Place::of(variable).at(self.span));
        let differs = |(a, b): (&Axis, &Axis)| {
            (a.count != b.count).then(|| Expr::binary(BinaryOp::Ne, a.extent(), b.extent()))
        };
        let shapes = target.axes.iter().zip(&value.axes).filter_map(differs);
        let is_unfit = build::any([fold::not(dope.is_set())].into_iter().chain(shapes));
        let probe = self.capture(|code| {
            code.for_elements(value, |code, element| {
                code.put_at(&target, &vec![Expr::long(0); target.rank()], element)
            })
        });
        let mut mentions = 0;
        visit::stmts(&probe, &mut |stmt| {
            let mut count = |var| mentions += usize::from(self.may_overlap(var, variable));
            visit::parts(stmt).into_iter().for_each(|part| visit::vars(part, &mut count));
        });
        // The probe's own assignment names it once, and once in each subscript.
        let may_be_read = mentions > 1 + target.rank() || calls_procedure(&probe);
        let in_place = self.capture(|code| code.assign_array(variable, &target, value, None));
        if !may_be_read {
            self.when(is_unfit, |code| {
                code.emit_all(dope.release());
                code.allocate(dope, variable, bounds, None);
            });
            return self.block.extend(in_place);
        }
        let replace = self.capture(|code| {
            let new = code.new_dope("new", dope.rank);
            code.emit_all(new.nullify());
            code.allocate(&new, variable, bounds, None);
            let filled =
                code.unit.vars.push(new.target("new", target.ty, code.unit.vars[variable].len.clone(), true));
            code.fill(&code.whole(Place::of(filled).at(code.span)), value, None);
            code.emit_all([dope.release(), dope.move_from(&new)].concat());
        });
        self.emit(StmtKind::If(is_unfit, replace, in_place));
    }

    /// Gives a unit's own dopes no storage at its start, and frees them at each return.
    pub fn tend_dopes(&mut self, body: &mut Block) {
        if self.owned.is_empty() {
            return;
        }
        let all = |each: fn(&Dope) -> Vec<StmtKind>| {
            self.owned.iter().flat_map(each).map(|kind| Stmt::new(self.unit.span, kind))
        };
        visit::rewrite(body, &mut |stmt, block| {
            if stmt.kind == StmtKind::Return {
                block.extend(all(Dope::release));
            }
            block.push(stmt);
        });
        body.splice(..0, all(Dope::nullify));
        body.extend(all(Dope::release));
    }
}
