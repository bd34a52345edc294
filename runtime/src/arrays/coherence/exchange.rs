//! The communication round a shared loop: fetching what it reads, and settling what it writes.

use std::cell::{Cell, LazyCell, OnceCell, RefCell};
use std::rc::Rc;

use super::accumulate::Accumulation;
use super::broadcast;
use super::committers::Committers;
use super::copies::Copies;
use super::directory::{Directory, Owners};
use super::reach::Reach;
use super::region::{Coherence, Region};
use super::transfer::{self, Broadcast, Transfer};
use super::uses::{Kind, Scope, Use};
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::{self, Elements};
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::layout::blend;
use crate::arrays::storage::memory::Places;

/// Changes of a directory that have been worked out before.
#[derive(Default)]
struct Transitions {
    /// Each PE's elements.
    sets: OnceCell<Vec<Vec<Elements>>>,
    known: RefCell<Vec<Transition>>,
}

/// The state before, the messages, and the state after.
type Transition = (Rc<Owners>, Rc<Transfer>, Rc<Owners>);

impl Transitions {
    /// `work_out` gets each PE's elements among those that `at_stake` picks from a range of offsets.
    fn take(
        &self,
        cx: &Arrays,
        uses: &[Use],
        directory: &mut Directory,
        at_stake: fn(&Owners, usize, &Runs) -> Runs,
        work_out: impl FnOnce(&mut Directory, &[Rc<Runs>]) -> Transfer,
    ) -> Rc<Transfer> {
        const REMEMBERED: usize = 24;
        let mut known = self.known.borrow_mut();
        if let Some((_, transfer, after)) = known.iter().find(|known| Rc::ptr_eq(&known.0, &directory.now)) {
            directory.now = after.clone();
            return transfer.clone();
        }
        let (before, extents) = (directory.now.clone(), &uses[0].region.extents);
        let sets = self.sets.get_or_init(|| {
            (0..cx.count()).map(|pe| uses.iter().map(|each| (each.of)(pe)).collect()).collect()
        });
        let narrowed = |(pe, sets): (usize, &Vec<Elements>)| {
            let spans = Runs::from_unsorted(sets.iter().map(|set| set.span(extents)).collect());
            let stake = at_stake(&before, pe, &spans);
            let parts: Vec<Runs> = sets.iter().map(|set| set.among(&stake, extents)).collect();
            Rc::new(Runs::union_of(&parts))
        };
        let sets: Vec<Rc<Runs>> = sets.iter().enumerate().map(narrowed).collect();
        let transfer = Rc::new(if sets.iter().all(|set| set.is_empty()) {
            Transfer::default()
        } else {
            work_out(directory, &sets)
        });
        if known.len() == REMEMBERED {
            known.remove(0);
        }
        known.push((before, transfer.clone(), directory.now.clone()));
        transfer
    }
}

/// All uses of one region.
struct Traffic {
    region: Rc<Region>,
    reads: Vec<Use>,
    writes: Vec<Use>,
    accumulation: Option<Accumulation>,
    /// The fetch from the owners, and which reads it is for.
    fetch: RefCell<Option<(Vec<bool>, Rc<Transfer>)>>,
    /// The region's count of outdating events when the copies were last fetched.
    fetched_at: Cell<Option<i64>>,
    write_back: OnceCell<Transfer>,
    read_transitions: Transitions,
    write_transitions: Transitions,
}

pub struct Exchange {
    scope: Scope,
    traffic: Vec<Traffic>,
    written: OnceCell<Rc<[Places]>>,
}

/// Gathers sets by partner, so that a message holds each element once.
pub fn parcels(region: &Region, mut parts: Vec<(usize, Elements)>) -> Vec<(usize, Places)> {
    parts.retain(|part| !part.1.is_empty());
    parts.sort_by_key(|part| part.0);
    let parcel = |parts: &[(usize, Elements)]| {
        let sets = elements::coalesce(parts.iter().map(|part| part.1.clone()).collect(), &region.extents);
        (parts[0].0, region.places(&sets))
    };
    parts.chunk_by(|a, b| a.0 == b.0).map(parcel).collect()
}

impl Traffic {
    fn new(cx: &Arrays, scope: Scope, uses: Vec<Use>) -> Traffic {
        let region = uses[0].region.clone();
        let (mut reads, mut writes, mut sums) = (Vec::new(), Vec::new(), Vec::new());
        for each in uses {
            match each.kind {
                Kind::Read | Kind::ReadByAll => reads.push(each),
                Kind::Write => writes.push(each),
                Kind::Sum(_) => sums.push(each),
            }
        }
        let accumulation = (!sums.is_empty()).then(|| Accumulation::new(cx, scope, &sums));
        if let Some(totals) = accumulation.as_ref().and_then(Accumulation::holders) {
            reads.push(Use { kind: Kind::Read, ..totals.clone() });
            writes.push(totals);
        }
        Traffic {
            region,
            reads,
            writes,
            accumulation,
            fetch: RefCell::default(),
            fetched_at: Cell::new(None),
            write_back: OnceCell::new(),
            read_transitions: Transitions::default(),
            write_transitions: Transitions::default(),
        }
    }

    fn fetch(&self, cx: &Arrays) -> Option<Rc<Transfer>> {
        let region = &self.region;
        if self.reads.is_empty() {
            return None;
        }
        match &region.coherence {
            Coherence::Directory(directory) => self.fetch_from_holders(cx, &mut directory.borrow_mut()),
            Coherence::Home(copies) => self.fetch_outdated(cx, copies),
        }
    }

    fn fetch_from_holders(&self, cx: &Arrays, directory: &mut Directory) -> Option<Rc<Transfer>> {
        let region = &self.region;
        if directory.now.common().covers(0, region.len()) {
            return None;
        }
        Some(self.read_transitions.take(cx, &self.reads, directory, Owners::lacked_by, |directory, reads| {
            let moves = directory.now.moves(cx.grid(), cx.me(), reads);
            directory.note_reads(reads);
            let places = |(pe, runs): (usize, Runs)| (pe, region.places_of(runs));
            let [sends, receives] =
                [moves.sends, moves.receives].map(|side| side.into_iter().map(places).collect());
            Transfer { sends, receives, ..Transfer::default() }
        }))
    }

    fn fetch_outdated(&self, cx: &Arrays, copies: &RefCell<Copies>) -> Option<Rc<Transfer>> {
        let region = &self.region;
        if self.fetched_at.replace(Some(region.outdated.get())) == Some(region.outdated.get()) {
            return None;
        }
        for read in self
            .reads
            .iter()
            .filter(|read| read.kind == Kind::ReadByAll && !region.is_everywhere(&read.bound))
        {
            // With many owners, one message from each beats a broadcast for each array.
            if region.layout().divide(&read.bound).len().pow(2) <= cx.count() {
                broadcast::from_owners(cx, region, copies, read.bound.clone());
            }
        }
        let wanted: Vec<bool> = self.reads.iter().map(|read| !region.is_everywhere(&read.bound)).collect();
        let mut known = self.fetch.borrow_mut();
        if known.as_ref().is_none_or(|known| known.0 != wanted) {
            let reads = self.reads.iter().zip(&wanted).filter(|(_, wanted)| **wanted).map(|(read, _)| read);
            let transfer = Rc::new(self.fetch_from_owners(cx, reads));
            *known = Some((wanted, transfer));
        }
        known.as_ref().map(|known| known.1.clone())
    }

    fn fetch_from_owners<'a>(&self, cx: &Arrays, reads: impl Iterator<Item = &'a Use>) -> Transfer {
        let (layout, me) = (self.region.layout(), cx.me());
        let owner = |home| blend(cx.grid(), home, layout.axes(), me);
        let (mut sends, mut receives, mut common) = (Vec::new(), Vec::new(), [Vec::new(), Vec::new()]);
        for read in reads {
            let mut partners = read.reach.partners(cx, &layout, layout.axes()).peekable();
            if partners.peek().is_none() {
                continue;
            }
            if let Some((axis, set)) = &read.reach.in_common {
                // Where most PEs have something to send, messages keep them evenly busy.
                let parts = layout.divide(set);
                if 2 * parts.len() <= cx.team(*axis).len() {
                    common[usize::from(*axis) - 1]
                        .extend(parts.into_iter().map(|(home, part)| (owner(home), part)));
                    continue;
                }
            }
            receives
                .extend(layout.divide(&(read.of)(me)).into_iter().map(|(home, part)| (owner(home), part)));
            if !layout.share(&read.bound, me).is_empty() {
                let parts = partners.map(|reader| (reader, layout.share(&(read.of)(reader), me)));
                sends.extend(parts.filter(|send| !send.1.is_empty()));
            }
        }
        receives.retain(|part| part.0 != me);
        let along = |(axes, parts)| {
            parcels(&self.region, parts).into_iter().map(move |(root, places)| Broadcast {
                axes,
                root,
                places,
            })
        };
        Transfer {
            broadcasts: (1..).zip(common).flat_map(along).collect(),
            sends: parcels(&self.region, sends),
            receives: parcels(&self.region, receives),
        }
    }

    /// Each PE that must hold an element gets it from the writer that repeats its own work.
    fn write_back(&self, cx: &Arrays, scope: Scope) -> Transfer {
        let (layout, me) = (self.region.layout(), cx.me());
        let due = |set: &Elements, pe| if scope.inside { set.clone() } else { layout.share(set, pe) };
        let (mut sends, mut receives) = (Vec::new(), Vec::new());
        for write in &self.writes {
            let reach = if scope.inside { &Reach::default() } else { &write.reach };
            let own = LazyCell::new(|| (write.of)(me));
            for other in reach.partners(cx, &layout, write.axes) {
                sends.extend(Some((other, due(&own, other))).filter(|part| !part.1.is_empty()));
                receives.extend(Some((other, due(&(write.of)(other), me))).filter(|part| !part.1.is_empty()));
            }
        }
        Transfer {
            sends: parcels(&self.region, sends),
            receives: parcels(&self.region, receives),
            ..Transfer::default()
        }
    }

    fn note_writes(&self, cx: &Arrays) {
        let region = &self.region;
        for bound in
            self.writes.iter().map(|write| &write.bound).chain(self.accumulation.iter().map(|sum| &sum.bound))
        {
            region.outdate(bound);
            region.version.update(|version| version + 1);
        }
        if let Coherence::Directory(directory) = &region.coherence
            && !self.writes.is_empty()
        {
            self.write_transitions.take(
                cx,
                &self.writes,
                &mut directory.borrow_mut(),
                Owners::not_alone_with,
                |directory, writes| {
                    directory.note_writes(writes);
                    Transfer::default()
                },
            );
        }
    }
}

impl Exchange {
    pub fn new(cx: &Arrays, scope: Scope, uses: Vec<Use>) -> Exchange {
        let mut by_region: Vec<Vec<Use>> = Vec::new();
        for each in uses {
            match by_region.iter_mut().find(|group| Rc::ptr_eq(&group[0].region, &each.region)) {
                Some(group) => group.push(each),
                None => by_region.push(vec![each]),
            }
        }
        let traffic = by_region.into_iter().map(|uses| Traffic::new(cx, scope, uses)).collect();
        Exchange { scope, traffic, written: OnceCell::new() }
    }

    /// Gives each PE what it reads.
    pub fn fetch(&self, cx: &Arrays) {
        if !self.scope.inside {
            let transfers: Vec<_> = self
                .traffic
                .iter()
                .filter_map(|traffic| traffic.fetch(cx))
                .filter(|each| !each.is_empty())
                .collect();
            if !transfers.is_empty() {
                transfer::run(cx, &transfers.iter().map(Rc::as_ref).collect::<Vec<_>>());
            }
        }
    }

    /// Readies the places that the loop accumulates into. Follows every fetch.
    pub fn open_sums(&self, cx: &Arrays) {
        self.traffic.iter().flat_map(|traffic| &traffic.accumulation).for_each(|sum| sum.open(cx));
    }

    /// Of each array whose sums keep their order.
    pub fn committers(&self) -> impl Iterator<Item = Rc<Committers>> {
        self.traffic.iter().filter_map(|traffic| traffic.accumulation.as_ref()?.committers())
    }

    /// What the loop may change on this PE, in the regions that the first call picks.
    pub fn written(&self, cx: &Arrays, is_wanted: impl Fn(&Rc<Region>) -> bool) -> Rc<[Places]> {
        let places = |Traffic { region, writes, accumulation, .. }: &Traffic| {
            let own = writes.iter().map(|write| (write.of)(cx.me()));
            let sets = own.chain(accumulation.iter().map(|sum| Elements::Runs(sum.changed(cx))));
            region.places(&elements::coalesce(sets.collect(), &region.extents))
        };
        let wanted = self.traffic.iter().filter(|traffic| is_wanted(&traffic.region));
        self.written.get_or_init(|| wanted.map(places).collect()).clone()
    }

    /// What this PE sends and receives of what was written.
    fn write_backs(&self, cx: &Arrays) -> impl Iterator<Item = &Transfer> {
        let sent_back = |traffic: &&Traffic| {
            !traffic.writes.is_empty()
                && (self.scope.inside || matches!(traffic.region.coherence, Coherence::Home(_)))
        };
        let transfers = self.traffic.iter().filter(sent_back);
        transfers
            .map(|each| each.write_back.get_or_init(|| each.write_back(cx, self.scope)))
            .filter(|each| !each.is_empty())
    }

    pub fn settles_in_silence(&self, cx: &Arrays) -> bool {
        self.write_backs(cx).next().is_none()
    }

    /// Sends what was written to where it belongs, and notes who holds it.
    pub fn settle(&self, cx: &Arrays) {
        let transfers: Vec<&Transfer> = self.write_backs(cx).collect();
        if !transfers.is_empty() {
            transfer::run(cx, &transfers);
        }
        self.traffic.iter().flat_map(|traffic| &traffic.accumulation).for_each(|sum| sum.close(cx));
        if !self.scope.inside {
            self.traffic.iter().for_each(|traffic| traffic.note_writes(cx));
        }
    }
}
