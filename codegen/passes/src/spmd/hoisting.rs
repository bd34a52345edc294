//! Asks, ahead of a loop or a call that every PE runs, for the sections that it touches.
//! Where those would be too large, the runtime refuses them, and its statements ask one by one.

use std::collections::BTreeMap;

use oxyc_analysis::footprint::section::{Ranges, Section};
use oxyc_analysis::footprint::{Footprint, Purpose};
use oxyc_analysis::operands::loads;
use oxyc_ir::build;
use oxyc_ir::{Block, Expr, Place, Stmt, StmtKind, Storage, VarId};

use super::code;
use super::needs::Needs;
use super::runtime::codes::Mode;
use super::version::Lowerer;

/// The runtime never refuses a section of an array as small as this, nor an exact one as small as that.
const SMALL: [u64; 2] = [16 << 10, 8 << 20];
/// An array with more sections than this is asked for whole.
const MOST_SECTIONS: usize = 24;

struct Wanted {
    section: Section,
    ranges: Ranges,
    how: Mode,
    /// Whether it may reach other storage of a `COMMON` block.
    may_stray: bool,
}

impl Wanted {
    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.section.exprs().chain(self.ranges.all.iter().flatten())
    }
}

impl<'p> Lowerer<'_, '_, 'p> {
    pub fn hoisted(&mut self, stmt: &'p Stmt) -> Block {
        let (instance, alone) = (self.instance, std::slice::from_ref(stmt));
        let mut plain = code::serial(alone);
        let mod_ref = instance.effects.of_block(instance.id, alone);
        if !mod_ref.all().filter_map(|loc| instance.var_of(loc)).any(|var| self.is_tracked(var)) {
            return plain;
        }
        let can_step = !matches!(stmt.kind, StmtKind::Call(_)) || self.version.calls.contains_key(&stmt.id);
        let footprint = Footprint::with_purpose(instance, alone, Purpose::Replicated);
        let wanted = self.sections(&footprint);
        let mut needs = Needs::new(stmt.span);
        wanted.iter().flat_map(Wanted::exprs).for_each(|expr| self.need_values(expr, &mut needs));
        match self.are_described(&footprint, &wanted, &mut needs) {
            None => wanted.iter().for_each(|each| self.ask(each, can_step, &mut needs)),
            Some(condition) if can_step => {
                needs.grant_if(&mut self.unit, condition);
                wanted.iter().for_each(|each| self.ask(each, true, &mut needs));
            }
            Some(condition) => {
                let [as_described, all] = [wanted, self.everything(&footprint)].map(|wanted| {
                    let before = needs.code.block.len();
                    wanted.iter().for_each(|each| self.ask(each, false, &mut needs));
                    needs.split_off(before)
                });
                needs.code.push(StmtKind::If(condition, as_described, all));
            }
        }
        match needs.granted {
            Some(granted) => {
                build::relabel(&mut self.unit, &mut plain);
                let stepwise = self.stepwise(stmt);
                needs.code.push(StmtKind::If(self.unit.load(granted), plain, stepwise));
            }
            None => needs.code.block.append(&mut plain),
        }
        needs.code.block
    }

    /// Asks for all the storage that a statement may reach.
    pub fn need_everything(&mut self, stmt: &'p Stmt) -> Block {
        let footprint =
            Footprint::with_purpose(self.instance, std::slice::from_ref(stmt), Purpose::Replicated);
        let mut needs = Needs::new(stmt.span);
        self.everything(&footprint).iter().for_each(|each| self.ask(each, false, &mut needs));
        needs.code.block
    }

    /// The condition under which sections are as described, if there is one. It fails where an element that
    /// describes them lies past its bounds, or a write runs on through `COMMON` and may change what does.
    fn are_described(&mut self, footprint: &Footprint, wanted: &[Wanted], needs: &mut Needs) -> Option<Expr> {
        let exprs = || wanted.iter().flat_map(Wanted::exprs);
        let mut conditions = footprint.provisos(exprs());
        if exprs().flat_map(loads).any(|place| self.has_neighbours(place.var)) {
            let is_suspect = |each: &&Wanted| {
                each.may_stray && each.how.intersects(Mode::WRITE) && !each.section.is_unlimited
            };
            for Wanted { section, ranges, .. } in wanted.iter().filter(is_suspect) {
                self.need_section(section, &ranges.all, Mode::PROBE, needs);
            }
            conditions.extend(needs.granted.take().map(|stays| self.unit.load(stays)));
        }
        (!conditions.is_empty()).then(|| build::all(conditions))
    }

    fn ask(
        &mut self,
        Wanted { section, ranges, how, may_stray }: &Wanted,
        can_step: bool,
        needs: &mut Needs,
    ) {
        if section.subscripts.is_empty() {
            return self.need_place(&Place::of(section.var), *how & (Mode::READ | Mode::WRITE), None, needs);
        }
        let (declared, reads) = (&self.unit.vars[section.var], how.intersects(Mode::READ));
        let is_loose = section.subscripts.iter().any(Option::is_none);
        let is_small = declared.storage != Storage::Dummy
            && declared.bytes().is_some_and(|bytes| bytes <= SMALL[usize::from(!is_loose || !reads)]);
        let is_large_and_distributed =
            !is_small && self.all.plan.distributions.reaching(self.instance, section.var).is_some();
        let is_optional = can_step && (is_large_and_distributed || *may_stray && reads && !section.exact);
        let how = *how | Mode::OPTIONAL.when(is_optional) | Mode::LOOSE.when(is_loose);
        self.need_section(section, &ranges.all, how, needs);
    }

    /// The sections of tracked storage in a footprint, with those that are read first.
    fn sections(&self, footprint: &Footprint) -> Vec<Wanted> {
        let mut by_var = BTreeMap::<_, Vec<_>>::new();
        for (id, reference) in footprint.references.iter().filter(|(_, each)| self.is_tracked(each.var)) {
            by_var.entry(reference.var).or_default().push((id, reference));
        }
        let mut all = Vec::new();
        for (var, references) in by_var {
            let (cover, mut own) = (footprint.cover(var), Vec::<Wanted>::new());
            let exposed: Vec<_> = references
                .into_iter()
                .filter(|(id, _)| !cover.reads.contains_key(id))
                .map(|each| each.1)
                .collect();
            let is_in_bounds =
                || exposed.iter().all(|each| footprint.is_in_bounds(each, 0..each.subscripts.len()));
            let is_dummy = self.unit.vars[var].storage == Storage::Dummy;
            let may_stray = self.has_neighbours(var) && (is_dummy || !is_in_bounds());
            for bundle in footprint.bundles(exposed.iter().copied()) {
                let (reference, mut ranges) = (bundle.first, Ranges::default());
                let section = footprint.section_of_bundle(&bundle, &mut ranges);
                let is_entire = reference.replaces && reference.certain && section.exact;
                let how = Mode::READ.when(!reference.writes)
                    | Mode::WRITE.when(reference.writes)
                    | Mode::ENTIRE.when(is_entire)
                    | Mode::SPILLS.when(reference.spills);
                match own.iter_mut().find(|known| known.section == section && known.ranges.all == ranges.all)
                {
                    Some(known) => known.how |= how,
                    None => own.push(Wanted {
                        may_stray: may_stray && !section.subscripts.is_empty(),
                        section,
                        ranges,
                        how,
                    }),
                }
            }
            if own.len() > MOST_SECTIONS {
                let how = own.iter().fold(Mode::empty(), |all, each| all | each.how) - Mode::ENTIRE;
                own = vec![Wanted {
                    section: footprint.hull(&exposed),
                    ranges: Ranges::default(),
                    how,
                    may_stray,
                }];
            }
            all.extend(own);
        }
        all.sort_by_key(|each| !each.how.intersects(Mode::READ));
        all
    }

    /// All the tracked storage that a footprint may reach.
    fn everything(&self, footprint: &Footprint) -> Vec<Wanted> {
        let mut modes = BTreeMap::<VarId, Mode>::new();
        for reference in footprint.references.values().filter(|each| self.is_tracked(each.var)) {
            *modes.entry(reference.var).or_default() |=
                if reference.writes { Mode::WRITE } else { Mode::READ };
        }
        let unlimited = |(var, how)| Wanted {
            section: Section::unlimited(var),
            ranges: Ranges::default(),
            how,
            may_stray: true,
        };
        modes.into_iter().map(unlimited).collect()
    }
}
