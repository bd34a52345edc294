//! Gives variables their storage: `SAVE`, and the layout of `COMMON` and `EQUIVALENCE`.

use super::expr::Reference;
use super::symbol::Role;
use super::*;

/// Variables that `EQUIVALENCE` ties together, each with its offset from a common origin.
type Group = Vec<(VarId, i64)>;

#[derive(Default)]
struct Groups {
    all: Vec<Group>,
    /// Each variable's group, and its offset there.
    index: HashMap<VarId, (usize, i64)>,
}

impl Groups {
    fn find(&mut self, var: VarId) -> (usize, i64) {
        *self.index.entry(var).or_insert_with(|| {
            self.all.push(vec![(var, 0)]);
            (self.all.len() - 1, 0)
        })
    }

    /// Makes a byte of one variable a byte of another. Says whether that agrees with what is known.
    fn join(&mut self, a: (VarId, i64), b: (VarId, i64)) -> bool {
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

impl<'a> Lowerer<'a> {
    pub(super) fn lay_out_storage(&mut self) {
        let mut groups = Groups::default();
        for (declaration, _) in &self.tree.declarations {
            let ast::Declaration::Equivalence(sets) = declaration else { continue };
            for set in sets {
                self.attempt(|this| this.equivalence(set, &mut groups));
            }
        }
        for (name, members) in std::mem::take(&mut self.commons) {
            let area = self.linker.common(name);
            self.attempt(|this| this.common(area, &members, &mut groups));
        }
        for group in groups.all.iter().filter(|group| group.len() > 1) {
            let area = self.linker.program.areas.push(Area { common: None, bytes: 0, initial: Vec::new() });
            let lowest = group.iter().map(|&(_, offset)| offset).min().unwrap_or(0);
            self.attempt(|this| {
                this.place_group(group, area, this.aligned(group, lowest.saturating_neg()), None)
            });
        }
        let saves_all = self.saves_all || (self.options.no_automatic && !self.unit.recursive);
        for symbol in self.symbols.values_mut() {
            let Role::Variable(var) = symbol.role else { continue };
            let initial = std::mem::take(&mut symbol.initial);
            match &mut self.unit.vars[var].storage {
                Storage::Area(area, start) => {
                    let shifted =
                        initial.into_iter().map(|value| Initial { offset: value.offset + *start, ..value });
                    self.linker.program.areas[*area].initial.extend(shifted);
                }
                storage @ Storage::Local
                    if !symbol.result && (saves_all || symbol.saved || !initial.is_empty()) =>
                {
                    *storage = Storage::Static(initial);
                }
                _ => {}
            }
        }
    }

    fn equivalence(&mut self, set: &'a [ast::Expr], groups: &mut Groups) -> Lowered<()> {
        let mut first = None;
        for item in set {
            let (var, offset, _) = self.fixed_part(item)?;
            if !groups.join(*first.get_or_insert((var, offset)), (var, offset)) {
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
    pub(super) fn fixed_part(&mut self, item: &'a ast::Expr) -> Lowered<(VarId, i64, i64)> {
        let (code, reference) = self.capture(|this| this.target(item));
        let (place, range) = match reference? {
            Reference::Number(place) | Reference::Text(Text::Place(place)) => (place, None),
            Reference::Text(Text::Substring(place, first, last)) => (place, Some((first, last))),
            Reference::Text(Text::Literal(_)) => return Err(Failure(None)),
        };
        let var = &self.unit.vars[place.var];
        if var.storage != Storage::Local || self.owner(place.var).is_some_and(|symbol| symbol.result) {
            let message = format!("`{}` has no storage until the unit is called", var.name);
            return fail(
                item.span,
                message,
                "only local and `COMMON` variables of constant size can stand here",
            );
        }
        let locate = || {
            let size = var.element_bytes()? as i64;
            let (mut offset, mut stride) = (0i64, size);
            for (index, dim) in place.subscripts().iter().zip(&var.dims) {
                offset = offset
                    .checked_add(index.as_int()?.checked_sub(dim.lower.as_int()?)?.checked_mul(stride)?)?;
                stride = stride.checked_mul(dim.extent()? as i64)?;
            }
            let (first, last) = match &range {
                Some((first, last)) => (first.as_int()?.checked_sub(1)?, last.as_int()?),
                None => (0, size),
            };
            Some((place.var, offset.checked_add(first)?, last.checked_sub(first)?.max(0)))
        };
        match locate() {
            Some(part) if code.is_empty() => Ok(part),
            _ => fail(item.span, "the subscripts here must be constants", "define them with `PARAMETER`"),
        }
    }

    fn common(&mut self, area: AreaId, members: &[SymbolId], groups: &mut Groups) -> Lowered<()> {
        let mut next = 0i64;
        for &member in members {
            let Role::Variable(var) = self.symbols[member].role else { continue };
            match self.unit.vars[var].storage {
                Storage::Area(placed, offset) if placed == area && offset as i64 == next => {}
                Storage::Area(..) => {
                    let message = format!(
                        "`EQUIVALENCE` puts `{}` elsewhere than `COMMON` does",
                        self.symbols[member].name
                    );
                    return fail(
                        self.symbols[member].span,
                        message,
                        "tie no two places in `COMMON` together",
                    );
                }
                _ => {
                    let (group, offset) = groups.find(var);
                    let group = std::mem::take(&mut groups.all[group]);
                    let origin = next.saturating_sub(offset);
                    let origin =
                        if self.options.packed_commons { origin } else { self.aligned(&group, origin) };
                    self.place_group(&group, area, origin, Some(var))?;
                    next = origin + offset;
                }
            }
            next = next.saturating_add(self.unit.vars[var].bytes().unwrap_or(0) as i64);
        }
        Ok(())
    }

    /// The first origin from this one on at which the whole group is aligned, as gfortran pads.
    /// If there is none, nothing is padded.
    fn aligned(&self, group: &Group, origin: i64) -> i64 {
        let fits = |origin: &i64| {
            group.iter().all(|&(var, offset)| {
                let alignment = match self.unit.vars[var].ty {
                    Type::Complex(kind) => i64::from(kind),
                    ty => ty.bytes() as i64,
                };
                origin.wrapping_add(offset) % alignment == 0
            })
        };
        (origin..origin.saturating_add(8)).find(fits).unwrap_or(origin)
    }

    fn place_group(
        &mut self,
        group: &Group,
        area: AreaId,
        origin: i64,
        member: Option<VarId>,
    ) -> Lowered<()> {
        for &(id, offset) in group {
            let var = &mut self.unit.vars[id];
            let Ok(start) = u64::try_from(origin.saturating_add(offset)) else {
                let message =
                    format!("`EQUIVALENCE` puts the start of `{}` before its `COMMON` block", var.name);
                return fail(var.span, message, "a block can be extended only at its end");
            };
            if start > oxyc_ir::limits::VARIABLE_BYTES {
                let span = self.unit.vars[member.unwrap_or(id)].span;
                return fail(
                    span,
                    "this lies past the end of any memory",
                    "correct the bounds and subscripts",
                );
            }
            var.storage = Storage::Area(area, start);
            let bytes = &mut self.linker.program.areas[area].bytes;
            *bytes = (*bytes).max(start + var.bytes().unwrap_or(0));
        }
        Ok(())
    }
}
