//! The arrays that the runtime looks after, found by address.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use super::copies::Copies;
use super::directory::Directory;
use super::retired::Retired;
use crate::arrays::coherence::Arrays;
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::runs::Runs;
use crate::arrays::storage::layout::{Distribution, Layout};
use crate::arrays::storage::memory::Places;
pub use crate::arrays::storage::memory::Storage;
use crate::arrays::storage::packing::{self, Packing};
use crate::interface::codes::{LOCAL, SINGLECOPY, WORK_ARRAY};
use crate::os;

/// How the PEs' copies of an array are kept right.
pub(crate) enum Coherence {
    /// The owners that the layout names always hold the value.
    Home(RefCell<Copies>),
    Directory(RefCell<Directory>),
}

pub(crate) struct Region {
    /// The same on every PE, where the address need not be.
    pub id: i64,
    pub storage: Storage,
    /// A `LOCAL` array counts as a row of bytes, since any shape and type may be laid over it.
    pub extents: Vec<i64>,
    packings: Vec<Option<Packing>>,
    layout: RefCell<Rc<Layout>>,
    pub coherence: Coherence,
    pub is_work_array: bool,
    /// The bytes of its `COMMON` block or `EQUIVALENCE` group that lie before it, and those after it.
    pub room: Cell<[i64; 2]>,
    /// Counts changes of layout.
    pub epoch: Cell<i64>,
    /// Counts writes of any kind.
    pub version: Cell<i64>,
    /// Counts the events that may outdate copies on other PEs.
    pub outdated: Cell<i64>,
    /// Bytes beyond its share that code run by all PEs may have touched.
    pub borrowed: Cell<i64>,
    /// The page that such code last wrote an element in.
    pub last_page: Cell<i64>,
    /// How many of its reads found no valid copy, since the copies were last outdated.
    pub misses: Cell<i64>,
    /// Whether a schedule that all PEs made names it.
    pub is_scheduled: Cell<bool>,
}

pub(super) struct Registry {
    by_address: BTreeMap<usize, Rc<Region>>,
    recent: [Option<Rc<Region>>; 4],
    next_recent: usize,
    /// The starts of the dummies that may lie outside their arrays, with those.
    loans: Vec<(usize, Option<Rc<Region>>)>,
    retired: Retired<Region>,
    last_id: i64,
    /// Bytes of arrays that got huge pages beyond the PE's share.
    lavish: i64,
}

/// On no more PEs than this, huge pages are worth the memory that they waste.
pub(crate) const FEW_PES: usize = 4;

impl Registry {
    pub const fn new() -> Registry {
        Registry {
            by_address: BTreeMap::new(),
            recent: [const { None }; 4],
            next_recent: 0,
            loans: Vec::new(),
            retired: Retired::new(),
            last_id: 0,
            lavish: 0,
        }
    }
}

/// Takes charge of an array, unless that has been done. For each dimension, `dims` has its extent,
/// its distribution, and 0 if it is not packed, 1 if it is, or 2 if it is and has initial values.
pub fn register(cx: &Arrays, storage: Storage, class: i64, dims: &[i64]) {
    register_over(cx, storage, class, dims, &|dim| [0, dims[3 * dim] - 1]);
}

/// The same, with the first and the last index, from 0, that each dimension is cut over.
pub(super) fn register_over(
    cx: &Arrays,
    storage: Storage,
    class: i64,
    dims: &[i64],
    range: &dyn Fn(usize) -> [i64; 2],
) {
    if find(cx, storage.address()).is_some() {
        return;
    }
    let dims = dims.as_chunks::<3>().0;
    let extents: Vec<i64> = dims.iter().map(|dim| dim[0].max(0)).collect();
    let distributions: Vec<_> = dims
        .iter()
        .enumerate()
        .map(|(dim, &[_, code, _])| {
            (code != 0).then(|| Distribution::new(code, cx.grid(), range(dim)[0], range(dim)[1]))
        })
        .collect();
    let packed = |(dim, distribution): (&[i64; 3], &Option<Distribution>)| {
        Some(Packing::new(
            &distribution.filter(|distribution| dim[2] != 0 && distribution.pieces > 1)?,
            dim[0],
        ))
    };
    let packings = dims.iter().zip(&distributions).map(packed).collect();
    let mut region = Region::new(cx, storage, class, Layout { extents, distributions });
    if region.bytes() == 0 {
        return;
    }
    if class != LOCAL {
        region.packings = packings;
        region.pack_initial_values(dims.iter().any(|dim| dim[2] > 1));
        region.advise(cx);
    } else if cx.count() <= FEW_PES {
        os::advise_huge_pages(storage.at(0), region.bytes() as usize);
    }
    let registry = &mut *cx.registry.borrow_mut();
    let old = registry.retired.take(
        cx,
        |old| old.is_like(&region),
        |old| old.storage.address() == storage.address(),
    );
    let region = old.inspect(|old| old.version.update(|version| version + 1)).unwrap_or_else(|| {
        registry.last_id += 1;
        Rc::new(Region { id: registry.last_id, ..region })
    });
    registry.recent = Default::default();
    registry.by_address.insert(storage.address(), region);
}

/// Takes charge of the storage round an array, whose other arrays have been registered. The rest is `LOCAL`.
pub fn register_area(cx: &Arrays, array: usize, before: i64, after: i64) {
    let Some(member) = find(cx, array) else { return };
    member.room.set([before, after]);
    let (start, size) = (member.storage.bytewise().skip(-before), before + member.bytes() + after);
    let offset = |region: &Region| (region.storage.address() - start.address()) as i64;
    let arrays: Vec<_> = member.area(cx).iter().map(|each| (offset(each), each.bytes())).collect();
    let mut from = 0;
    for (to, bytes) in arrays.into_iter().chain([(size, 0)]) {
        register(cx, start.skip(from), LOCAL, &[to - from, 0, 0]);
        from = to + bytes;
    }
    for each in member.area(cx) {
        each.room.set([offset(&each), size - offset(&each) - each.bytes()]);
    }
}

/// Lets go of an array whose storage is about to end.
pub fn forget(cx: &Arrays, address: usize) {
    let registry = &mut *cx.registry.borrow_mut();
    if let Some(region) = registry.by_address.remove(&address) {
        registry.recent = Default::default();
        cx.borrowed.update(|borrowed| borrowed - region.borrowed.take());
        if region.is_scheduled.get() {
            registry.retired.add(region.id, region);
        }
    }
}

/// Says that until [`end_loan`] a dummy that starts at some address is laid over an array.
pub fn lend(cx: &Arrays, array: usize, start: usize) {
    let region = find_array(cx, array);
    cx.registry.borrow_mut().loans.push((start, region));
}

pub fn end_loan(cx: &Arrays) {
    cx.registry.borrow_mut().loans.pop();
}

/// The region of an array or a dummy that starts at an address.
#[inline]
pub(crate) fn find_array(cx: &Arrays, start: usize) -> Option<Rc<Region>> {
    let lent =
        cx.registry.borrow().loans.iter().rev().find(|loan| loan.0 == start).and_then(|loan| loan.1.clone());
    lent.or_else(|| find(cx, start))
}

#[inline]
pub(crate) fn find(cx: &Arrays, address: usize) -> Option<Rc<Region>> {
    let holds = |region: &&Rc<Region>| {
        (address.wrapping_sub(region.storage.address()) as u64) < region.bytes() as u64
    };
    let registry = &mut *cx.registry.borrow_mut();
    if let Some(region) = registry.recent.iter().flatten().find(holds) {
        return Some(region.clone());
    }
    let region =
        registry.by_address.range(..=address).next_back().map(|entry| entry.1).filter(holds)?.clone();
    registry.next_recent = (registry.next_recent + 1) % registry.recent.len();
    registry.recent[registry.next_recent] = Some(region.clone());
    Some(region)
}

/// Those with a part between two addresses in one piece of storage.
pub(crate) fn overlapping(cx: &Arrays, start: usize, end: usize) -> Vec<Rc<Region>> {
    let reaches = |region: &&Rc<Region>| region.storage.address() + region.bytes() as usize > start;
    let registry = cx.registry.borrow();
    registry.by_address.range(..end).rev().map(|entry| entry.1).take_while(reaches).cloned().collect()
}

/// All of them, in an order that every PE shares.
pub(crate) fn all(cx: &Arrays) -> Vec<Rc<Region>> {
    let mut all: Vec<_> = cx.registry.borrow().by_address.values().cloned().collect();
    all.sort_by_key(|region| region.id);
    all
}

impl Region {
    pub fn new(cx: &Arrays, mut storage: Storage, class: i64, mut layout: Layout) -> Region {
        if class == LOCAL {
            layout = Layout { extents: vec![layout.len() * storage.element], distributions: vec![None] };
            storage = storage.bytewise();
        }
        let coherence = match class {
            SINGLECOPY => Coherence::Home(RefCell::default()),
            _ => Coherence::Directory(RefCell::new(Directory::new(cx.count(), layout.len()))),
        };
        Region {
            id: 0,
            storage,
            extents: layout.extents.clone(),
            packings: Vec::new(),
            layout: RefCell::new(Rc::new(layout)),
            coherence,
            is_work_array: class == WORK_ARRAY,
            room: Cell::new([0, 0]),
            epoch: Cell::new(0),
            version: Cell::new(0),
            outdated: Cell::new(0),
            borrowed: Cell::new(0),
            last_page: Cell::new(-1),
            misses: Cell::new(0),
            is_scheduled: Cell::new(false),
        }
    }

    /// Whether it could stand for another, if they lay at one address.
    fn is_like(&self, other: &Region) -> bool {
        let kind = |region: &Region| {
            (
                std::mem::discriminant(&region.coherence),
                region.is_work_array,
                region.storage.element,
                region.layout(),
            )
        };
        kind(self) == kind(other) && self.packings.iter().chain(&other.packings).all(Option::is_none)
    }

    /// The regions of its `COMMON` block or `EQUIVALENCE` group, itself among them, in their order.
    pub fn area(&self, cx: &Arrays) -> Vec<Rc<Region>> {
        let ([before, after], start) = (self.room.get(), self.storage.address());
        let addresses = start - before as usize..start + (self.bytes() + after) as usize;
        cx.registry.borrow().by_address.range(addresses).map(|entry| entry.1.clone()).collect()
    }

    /// The elements of the other regions of its area that lie in a span of bytes, counted from its own start.
    pub fn neighbours(&self, cx: &Arrays, (start, end): (i64, i64)) -> Vec<(Rc<Region>, Elements)> {
        let part = |other: Rc<Region>| {
            let (offset, size) =
                (other.storage.address() as i64 - self.storage.address() as i64, other.storage.element);
            let (from, to) =
                ((start - offset).max(0) / size, ((end - offset).min(other.bytes()) + size - 1) / size);
            let set = || {
                if to - from == other.len() {
                    other.everything()
                } else {
                    Elements::Runs(Runs::one(from, to))
                }
            };
            (from < to && other.id != self.id).then(set).map(|set| (other.clone(), set))
        };
        self.area(cx).into_iter().filter_map(part).collect()
    }

    pub fn layout(&self) -> Rc<Layout> {
        self.layout.borrow().clone()
    }

    pub fn set_layout(&self, cx: &Arrays, layout: Rc<Layout>) {
        *self.layout.borrow_mut() = layout;
        self.epoch.update(|epoch| epoch + 1);
        self.advise(cx);
    }

    #[inline]
    pub fn len(&self) -> i64 {
        self.extents.iter().product()
    }

    #[inline]
    pub fn bytes(&self) -> i64 {
        self.len() * self.storage.element
    }

    /// Notes that some PEs are writing elements within `bound` that others do not write.
    pub fn outdate(&self, bound: &Elements) {
        if let Coherence::Home(copies) = &self.coherence {
            copies.borrow_mut().outdate(bound, &self.extents);
        }
        self.outdated.update(|count| count + 1);
        self.misses.set(0);
    }

    /// Whether every PE is known to hold the elements.
    pub fn is_everywhere(&self, set: &Elements) -> bool {
        match &self.coherence {
            Coherence::Home(copies) => copies.borrow().are_everywhere(set, &self.extents),
            Coherence::Directory(directory) => {
                let owners = &directory.borrow().now;
                let (start, end) = set.span(&self.extents);
                let mut all = start == end || owners.common().covers(start, end);
                if !all && !owners.common().is_empty() {
                    all = true;
                    let mut covers = owners.common().rising_covers();
                    set.for_each_run(&self.extents, &mut |start, end| all = all && covers(start, end));
                }
                all
            }
        }
    }

    pub fn is_local(&self) -> bool {
        self.layout.borrow().axes() == 0
    }

    pub fn everything(&self) -> Elements {
        Elements::all(&self.extents)
    }

    fn is_packed(&self) -> bool {
        self.packings.iter().any(Option::is_some)
    }

    /// Where the elements are stored. The order depends on how the set is written, and on no PE.
    fn stored(&self, set: &Elements) -> Vec<Elements> {
        packing::stored(&self.packings, &self.extents, set)
    }

    pub fn places<'a>(&self, sets: impl IntoIterator<Item = &'a Elements>) -> Places {
        let mut places = Places::default();
        for set in sets {
            match self.is_packed() {
                true => {
                    self.stored(set).iter().for_each(|part| places.add(self.storage, &self.extents, part))
                }
                false => places.add(self.storage, &self.extents, set),
            }
        }
        places
    }

    pub fn places_of(&self, runs: Runs) -> Places {
        self.places([&Elements::Runs(runs)])
    }

    /// Moves the values of `DATA` statements to where packing puts them.
    fn pack_initial_values(&self, has_data: bool) {
        if !has_data || !self.is_packed() {
            return;
        }
        let mut all = Places::default();
        all.add(self.storage, &self.extents, &self.everything());
        let size = self.storage.element as usize;
        all.update(|bytes| {
            for (offset, value) in bytes.to_vec().chunks(size).enumerate() {
                let position = packing::position(&self.packings, &self.extents, offset as i64) as usize;
                bytes[position * size..][..size].copy_from_slice(value);
            }
        });
    }

    fn own_places(&self, cx: &Arrays) -> Places {
        self.places([&self.layout().share(&self.everything(), cx.me())])
    }

    /// Asks for huge pages where they do not cost much more memory than the PE's share.
    fn advise(&self, cx: &Arrays) {
        const HUGE: i64 = 4 << 20;
        const MOST_LAVISH: i64 = 64 << 20;
        if self.bytes() < HUGE {
            return;
        }
        let affordable = |registry: &mut Registry| {
            let fits = cx.count() <= FEW_PES && registry.lavish + self.bytes() <= MOST_LAVISH;
            registry.lavish += if fits { self.bytes() } else { 0 };
            fits
        };
        let own = self.own_places(cx);
        if own.runs().next().is_some_and(|(_, len)| len as i64 >= HUGE) {
            own.runs().for_each(|(start, len)| os::advise_huge_pages(start, len));
        } else if self.epoch.get() == 0 && affordable(&mut cx.registry.borrow_mut()) {
            os::advise_huge_pages(self.storage.at(0), self.bytes() as usize);
        }
    }

    /// Gives back the pages that hold none of the PE's share.
    pub fn release_copies(&self, cx: &Arrays) {
        let mut own: Vec<_> = self.own_places(cx).runs().collect();
        own.sort_unstable();
        let mut from = self.storage.at(0);
        for (start, len) in own.into_iter().chain([(self.storage.at(self.len()), 0)]) {
            crate::arrays::storage::memory::release(from, start.addr() - from.addr());
            from = start.wrapping_add(len);
        }
    }
}
