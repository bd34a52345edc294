//! Arrays that lie where a dope vector says, and assignments that give an allocatable its shape.

use oxyc_ir::indirect::Triplet;
use oxyc_ir::*;

use super::array::{Array, Axis};
use super::code::Builder;
use super::form::{Form, Handle};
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

    pub fn new_dope(&mut self, name: &str, described: Described) -> Dope {
        Dope::new(Place::of(self.unit.vars.push(described.variable(name))).at(self.span), described.rank)
    }

    /// Whether an allocatable has no storage, or another shape than a value that is no scalar.
    pub fn is_unfit(&self, handle: &Handle, value: &Array) -> Expr {
        self.has_other_shape(handle, &value.axes)
    }

    pub fn has_other_shape(&self, handle: &Handle, axes: &[Axis]) -> Expr {
        let differs = |(a, b): (&Axis, &Axis)| {
            (a.count != b.count).then(|| Expr::binary(BinaryOp::Ne, a.extent(), b.extent()))
        };
        let target = self.whole(Place::of(handle.var));
        let shapes = target.axes.iter().zip(axes).filter_map(differs);
        build::any([fold::not(handle.dope.is_set())].into_iter().chain(shapes))
    }

    /// Gives an allocatable new storage under a condition, where all of it is about to be assigned.
    pub fn renew(&mut self, handle: &Handle, condition: Expr, bounds: &[(Expr, Expr)]) {
        self.when(condition, |code| {
            code.emit_all(handle.dope.release());
            code.provide(handle, code.element_size(handle.var), bounds);
        });
    }

    /// Assigns to all of an allocatable, which gets these bounds unless it has the value's shape.
    pub fn reallocate(&mut self, handle: &Handle, value: &Array, bounds: &[(Expr, Expr)]) {
        let (dope, variable, size) = (&handle.dope, handle.var, self.element_size(handle.var));
        let (target, is_unfit) =
            (self.whole(Place::of(variable).at(self.span)), self.is_unfit(handle, value));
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
            self.renew(handle, is_unfit, bounds);
            return self.block.extend(in_place);
        }
        let replace = self.capture(|code| {
            let new = code.new_handle(Form { is_aimed: false, ..handle.form.clone() });
            code.nullify(&new);
            code.provide(&new, size, bounds);
            code.fill(&code.whole(Place::of(new.var).at(code.span)), value, None);
            code.emit_all([dope.release(), dope.move_from(&new.dope)].concat());
        });
        self.emit(StmtKind::If(is_unfit, replace, in_place));
    }
}
