//! Finds the loops that can borrow the shared arrays that they write, as `&mut`.
//!
//! That is how Rust says that nothing overlaps them, which LLVM needs to know to vectorise freely.

use std::collections::{BTreeSet, HashSet};

use oxyc_ir::{Place, Stmt, StmtKind, Storage, Type, VarId, visit};
use proc_macro2::TokenStream;
use quote::quote;

use super::function::Function;
use super::names::spelling;
use super::scopes::{defined, used};
use oxyc_passes::structure::{label_of, targets};

/// A loop with no call in it and no jump out of it.
pub struct Kernel {
    /// The arrays that it writes, and that overlap nothing else in it.
    alone: Vec<VarId>,
    /// All of its shared variables.
    shared: BTreeSet<VarId>,
}

impl Function<'_, '_> {
    pub fn kernel(&self, stmt: &Stmt) -> Option<Kernel> {
        let (regions, nest) =
            (self.regions.as_ref().filter(|_| !self.in_kernel)?, std::slice::from_ref(stmt));
        let (mut shared, mut written, mut labels, mut is_plain) =
            (BTreeSet::new(), BTreeSet::new(), HashSet::new(), true);
        visit::stmts(nest, &mut |stmt| {
            match &stmt.kind {
                StmtKind::Assign(place, _) => _ = written.insert(place.var),
                StmtKind::Label(_) => labels.extend(label_of(stmt)),
                StmtKind::Do(_) | StmtKind::If(..) | StmtKind::Goto(_) | StmtKind::Switch(..) => {}
                StmtKind::While(..) if super::phases::runtime_call(stmt).is_none() => {}
                _ => is_plain = false,
            }
            let named = used(self.unit, stmt).into_iter().chain(defined(self.unit, stmt));
            shared.extend(named.filter(|&var| self.is_shared(var)));
        });
        let region = |var| regions.of(self.unit, var);
        let is_alone = |&var: &VarId| {
            self.unit.vars[var].is_array()
                && self.unit.vars[var].storage != Storage::View
                && shared.iter().all(|&other| other == var || !region(var).may_overlap(region(other)))
                && !regions.has_company(self.unit, nest, var)
        };
        let alone: Vec<VarId> = written.intersection(&shared).copied().filter(is_alone).collect();
        let has_text = shared.iter().any(|&var| self.unit.vars[var].ty == Type::Char);
        is_plain &=
            shared.iter().all(|&var| !self.unit.vars[var].is_indirect() && !self.unit.vars[var].optional);
        let stays = targets(nest).iter().all(|label| labels.contains(label));
        (is_plain && stays && !has_text && !alone.is_empty() && shared.len() > 1)
            .then_some(Kernel { alone, shared })
    }

    /// The loop, which `code` emits, inside a closure that takes the borrows.
    pub fn enclose(&mut self, kernel: Kernel, code: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        self.in_kernel = true;
        let code = code(self);
        self.in_kernel = false;
        let preceding = std::mem::take(&mut self.preceding);
        let arrays: Vec<_> = kernel.alone.iter().map(|&var| self.names[var].clone()).collect();
        let stems = ["kernel".to_owned(), "starts".to_owned()].into_iter();
        let names: Vec<_> = stems
            .chain(arrays.iter().map(|array| format!("{}_alone", spelling(array))))
            .map(|stem| self.locals.fresh(&stem))
            .collect();
        names.iter().for_each(|name| self.locals.release(name));
        let (closure, starts, borrows) = (&names[0], &names[1], &names[2..]);
        let types: Vec<_> =
            kernel.alone.iter().map(|&var| self.shared.records.element(self.unit.vars[var].ty)).collect();
        let mutable = kernel.alone.iter().map(|&var| self.unit.vars[var].ty.is_record().then(|| quote!(mut)));
        let mutable: Vec<_> = mutable.collect();
        let each_start = kernel.shared.iter().map(|&var| self.start(&Place::of(var)));
        quote! {
            let #starts = [#(#each_start.address()),*];
            let mut #closure = |#(#borrows: &mut [Slot<#types>]),*| {
                #(let #mutable #arrays = #arrays.over(#borrows);)*
                #preceding
                #code
            };
            unsafe { #closure(#(#arrays.alone(&#starts)),*) }
        }
    }
}
