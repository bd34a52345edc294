//! Where each name and label stands, for an editor.

use std::collections::HashMap;

use oxyc_ir::source::Span;

use super::resolver::{Purpose, Resolver};
use crate::intrinsic;
use crate::sema::ids::ScopeId;
use crate::sema::scope::SymbolTable;
use crate::sema::symbol::Entity;
use crate::sema::unit::{Occurrence, Referent, Role};
use crate::syntax::ast::{Label, Mention, MentionKind};

impl Resolver<'_> {
    pub fn record(&mut self, referent: Referent, role: Role, span: Span) {
        if self.purpose == Purpose::Index {
            self.own().occurrences.push(Occurrence { referent, role, span });
        }
    }

    pub fn record_label(&mut self, label: Label) {
        self.record(Referent::Label(label.number), Role::Use, label.span);
    }

    /// Each place once, in its strongest role.
    pub fn take_occurrences(&mut self) -> Vec<Occurrence> {
        if self.purpose != Purpose::Index {
            return Vec::new();
        }
        let mut labels: Vec<_> =
            self.tree.labels.iter().map(|(&number, &(_, span))| (span, number)).collect();
        labels.sort();
        labels
            .into_iter()
            .for_each(|(span, number)| self.record(Referent::Label(number), Role::Defined, span));
        self.salvage();
        for id in self.symbols[self.unit_scope].members.clone() {
            let symbol = &self.symbols[id];
            if symbol.attributes.external && !symbol.attributes.dummy && symbol.procedure.is_none() {
                self.link(id, SymbolTable::GLOBAL);
            }
        }
        let mut places: HashMap<Span, usize> = HashMap::new();
        let mut kept: Vec<Occurrence> = Vec::new();
        for mut occurrence in std::mem::take(&mut self.own().occurrences) {
            if let Referent::Symbol(id) = &mut occurrence.referent {
                let symbol = &self.symbols[*id];
                let is_procedure = symbol.variable().is_none() || symbol.attributes.result;
                *id = symbol.procedure.filter(|_| is_procedure).unwrap_or(*id);
            }
            let place = *places.entry(occurrence.span).or_insert(kept.len());
            match kept.get_mut(place) {
                Some(earlier) if earlier.role < occurrence.role => *earlier = occurrence,
                Some(_) => {}
                None => kept.push(occurrence),
            }
        }
        kept
    }

    /// The resolver leaves a statement at its first error. The names after that are looked up as they stand.
    fn salvage(&mut self) {
        let mut unresolved = std::mem::take(&mut self.own().unresolved);
        unresolved.sort();
        let scope_of = |span: Span| -> Option<ScopeId> {
            let before =
                unresolved.partition_point(|(text, _)| (text.file, text.start) <= (span.file, span.start));
            let (text, scope) = unresolved[..before].last()?;
            (text.file == span.file && span.end <= text.end).then_some(*scope)
        };
        for Mention { name, kind } in
            self.tree.mentions.iter().filter(|each| each.kind != MentionKind::Keyword)
        {
            let Some(scope) = scope_of(name.span) else { continue };
            let id = self.within(scope, |this| this.symbol(name));
            let symbol = &self.symbols[id];
            let is_unknown = matches!(symbol.entity, Entity::Undecided) && symbol.procedure.is_none();
            if *kind == MentionKind::Applied && is_unknown && symbol.rank == 0 && !symbol.is_broken {
                let is_known =
                    intrinsic::function(&name.text).is_some() || intrinsic::subroutine(&name.text).is_some();
                let is_intrinsic = is_known && self.may_be_intrinsic(id);
                self.link(id, if is_intrinsic { SymbolTable::INTRINSICS } else { SymbolTable::GLOBAL });
            }
        }
    }
}
