//! Gives variables their storage: `SAVE`, and the layout of `COMMON` and `EQUIVALENCE`.

use std::collections::HashMap;

use oxyc_ir::Type;
use oxyc_ir::limits::VARIABLE_BYTES;

use super::failure::{Checked, fail};
use super::resolver::Resolver;
use crate::builder::{Operation, Varying, handle_words};
use crate::sema::expr::{Designator, Expr, ExprKind};
use crate::sema::ids::SymbolId;
use crate::sema::symbol::{Entity, Storage};
use crate::sema::unit::Area;
use crate::syntax::ast;

/// Variables that `EQUIVALENCE` ties together, each with its offset from a common origin.
type Group = Vec<(SymbolId, i64)>;

#[derive(Default)]
struct Groups {
    all: Vec<Group>,
    /// Each variable's group, and its offset there.
    index: HashMap<SymbolId, (usize, i64)>,
}

impl Groups {
    fn find(&mut self, var: SymbolId) -> (usize, i64) {
        *self.index.entry(var).or_insert_with(|| {
            self.all.push(vec![(var, 0)]);
            (self.all.len() - 1, 0)
        })
    }

    /// Makes a byte of one variable a byte of another. Says whether that agrees with what is known.
    fn join(&mut self, a: (SymbolId, i64), b: (SymbolId, i64)) -> bool {
        let mut ends = [a, b].map(|(var, byte)| {
            let (group, offset) = self.find(var);
            (group, offset.saturating_add(byte))
        });
        ends.sort_by_key(|&(group, _)| self.all[group].len());
        let [(small, from), (large, to)] = ends;
        if small == large {
            return from == to;
        }
        for (var, offset) in std::mem::take(&mut self.all[small]) {
            let offset = offset.saturating_add(to.saturating_sub(from));
            self.index.insert(var, (large, offset));
            self.all[large].push((var, offset));
        }
        true
    }
}

impl<'a> Resolver<'a> {
    pub fn lay_out_storage(&mut self) {
        let mut groups = Groups::default();
        for (declaration, span) in &self.tree.specification.declarations {
            let ast::Declaration::Equivalence(sets) = declaration else { continue };
            for set in sets {
                self.attempt_at(*span, |this| this.equivalence(set, &mut groups));
            }
        }
        for (name, members) in std::mem::take(&mut self.own().commons) {
            let name = self.own().common_labels.remove(name).unwrap_or(name.to_owned());
            self.own().areas.push(Area { common: Some(name), bytes: 0 });
            self.attempt_at(Default::default(), |this| this.common(&members, &mut groups));
        }
        for group in groups.all.iter().filter(|group| group.len() > 1) {
            self.own().areas.push(Area { common: None, bytes: 0 });
            let lowest = group.iter().map(|&(_, offset)| offset).min().unwrap_or(0);
            let origin = self.aligned(group, lowest.saturating_neg());
            self.attempt_at(Default::default(), |this| this.place_group(group, origin, None));
        }
        let saves_all = self.own().saves_all || (self.options.no_automatic && !self.is_recursive());
        for id in self.own().variables.clone() {
            let symbol = &mut self.symbols[id];
            if let Entity::Variable(variable) = &mut symbol.entity
                && variable.storage == Storage::Local
                && !symbol.attributes.result
                && !symbol.attributes.dummy
                && !symbol.attributes.associate
                && (saves_all
                    || symbol.attributes.saved
                    || symbol.attributes.global
                    || !variable.initial.is_empty())
            {
                variable.storage = Storage::Static;
                self.attempt(|this| this.give_default(id));
            }
        }
    }

    fn equivalence(&mut self, set: &'a [ast::Expr], groups: &mut Groups) -> Checked<()> {
        let mut first = None;
        for item in set {
            let target = self.target(item)?;
            let (variable, offset, _) = self.fixed_part(&target)?;
            if !groups.join(*first.get_or_insert((variable, offset)), (variable, offset)) {
                return fail(
                    item.span,
                    "this contradicts an earlier `EQUIVALENCE`",
                    "a variable can lie in one place only",
                );
            }
        }
        Ok(())
    }

    /// The variable that a reference with constant subscripts is in, its byte offset, and the size
    /// of one element of it.
    pub fn fixed_part(&mut self, part: &Expr) -> Checked<(SymbolId, i64, i64)> {
        let id = part.designator().expect("it is a reference").root();
        let symbol = &self.symbols[id];
        if self.symbols.unit_of(symbol.scope) != self.unit_scope {
            let message = format!("`{}` belongs to another program unit", symbol.name);
            return fail(part.span, message, "give it its storage and its value where it is declared");
        }
        if symbol.variable().is_none_or(|variable| variable.storage != Storage::Local)
            || symbol.attributes.result
            || part
                .designator()
                .into_iter()
                .flat_map(Designator::path)
                .any(|each| self.symbols[each.symbol].attributes.described)
        {
            let message = format!("`{}` has no storage until the unit is called", symbol.name);
            return fail(
                part.span,
                message,
                "only local and `COMMON` variables of constant size can stand here",
            );
        }
        match self.locate(part) {
            Some((offset, size)) => Ok((id, offset, size)),
            None => fail(part.span, "the subscripts here must be constants", "define them with `PARAMETER`"),
        }
    }

    fn locate(&mut self, part: &Expr) -> Option<(i64, i64)> {
        if let ExprKind::Operation(Operation::Substring, operands) = &part.kind {
            let (offset, size) = self.locate(Some(&operands[0]).filter(|string| string.rank == 0)?)?;
            let before = self.evaluate_int(&operands[1])?.checked_sub(1)?;
            let last = operands.get(2).map_or(Some(size), |last| self.evaluate_int(last))?;
            return Some((offset.checked_add(before)?, last.checked_sub(before)?.max(0)));
        }
        let designator = part.designator().filter(|own| part.rank == 0 || own.has_own_bounds())?;
        let size = self.var(designator.symbol).element_bytes()? as i64;
        let start = match &designator.parent {
            Some(record) => {
                let position =
                    self.symbols.components(record.ty).iter().position(|&id| id == designator.symbol)?;
                let component =
                    self.symbols.layouts.records.of(record.ty)?.components.values().nth(position)?;
                (component.offset as i64)
                    .checked_add(self.locate(Some(&**record).filter(|record| record.rank == 0)?)?.0)?
            }
            None => 0,
        };
        let (mut offset, mut stride) = (start, size);
        for (position, index) in designator.parts().enumerate() {
            let index = self.evaluate_int(index)?;
            let dim = &self.var(designator.symbol).dims[position];
            offset = offset.checked_add(index.checked_sub(dim.lower.as_int()?)?.checked_mul(stride)?)?;
            stride = stride.checked_mul(dim.extent()? as i64)?;
        }
        Some((offset, size))
    }

    /// Lays out the last of the areas.
    fn common(&mut self, members: &[SymbolId], groups: &mut Groups) -> Checked<()> {
        let (mut next, area) = (0i64, self.own().areas.len() - 1);
        for &member in members {
            let symbol = &self.symbols[member];
            let Some(variable) = symbol.variable().filter(|_| !symbol.is_broken) else { continue };
            match variable.storage {
                Storage::Area(placed, offset) if placed == area && offset as i64 == next => {}
                Storage::Area(..) => {
                    let message =
                        format!("`EQUIVALENCE` puts `{}` elsewhere than `COMMON` does", symbol.name);
                    return fail(symbol.span, message, "tie no two places in `COMMON` together");
                }
                _ => {
                    let (group, offset) = groups.find(member);
                    let group = std::mem::take(&mut groups.all[group]);
                    let origin = next.saturating_sub(offset);
                    let origin =
                        if self.options.packed_commons { origin } else { self.aligned(&group, origin) };
                    self.place_group(&group, origin, Some(member))?;
                    next = origin + offset;
                }
            }
            next = next.saturating_add(self.stored_bytes(member) as i64);
        }
        Ok(())
    }

    /// The first origin from this one on at which all of the group is aligned, as gfortran pads.
    /// If there is none, nothing is padded.
    fn aligned(&self, group: &Group, origin: i64) -> i64 {
        let fits = |origin: &i64| {
            group.iter().all(|&(id, offset)| origin.wrapping_add(offset) % self.alignment(id) == 0)
        };
        (origin..origin.saturating_add(16)).find(fits).unwrap_or(origin)
    }

    /// Those of a pointer are its handle's.
    fn stored_bytes(&self, id: SymbolId) -> u64 {
        let (rank, own) = (self.symbols[id].rank, self.symbols[id].attributes);
        match own.described {
            true => 8 * handle_words(rank, Varying::of(own.polymorphic, own.deferred_length)) as u64,
            false => self.var(id).bytes().unwrap_or(0),
        }
    }

    fn alignment(&self, id: SymbolId) -> i64 {
        let ty = if self.symbols[id].attributes.described { Type::LONG } else { self.var(id).ty };
        self.symbols.layouts.records.alignment(ty) as i64
    }

    /// Puts a group in the last of the areas.
    fn place_group(&mut self, group: &Group, origin: i64, member: Option<SymbolId>) -> Checked<()> {
        let area = self.own().areas.len() - 1;
        for &(id, offset) in group {
            let Ok(start) = u64::try_from(origin.saturating_add(offset)) else {
                let symbol = &self.symbols[id];
                let message =
                    format!("`EQUIVALENCE` puts the start of `{}` before its `COMMON` block", symbol.name);
                return fail(symbol.span, message, "a block can be extended only at its end");
            };
            if start > VARIABLE_BYTES {
                let span = self.symbols[member.unwrap_or(id)].span;
                return fail(
                    span,
                    "this lies past the end of any memory",
                    "correct the bounds and subscripts",
                );
            }
            self.var_mut(id).storage = Storage::Area(area, start);
            let end = start + self.stored_bytes(id);
            let bytes = &mut self.own().areas[area].bytes;
            *bytes = end.max(*bytes);
        }
        Ok(())
    }
}
