//! The symbol handler: finds which elements an irregular loop touches, and makes a schedule of it.
//!
//! Compiled code runs a slice of the loop that reports each reference. An iteration that needs a
//! value from another PE is set aside, the values are fetched together, and it runs again.

mod levels;
mod marks;
mod meetings;
mod schedule;
mod spans;
mod tracker;

use std::rc::Rc;

pub(super) use marks::ByAccess;
use meetings::Meetings;
use spans::Spans;
use tracker::Tracker;

use super::nest::plan::Plan;
use super::nest::schedule::ScheduleKey;
use super::nest::stage::Work;
use super::nest::{self, Run, overlap, tries};
use crate::arrays::coherence::region::Storage;
use crate::arrays::coherence::section::{self, Section, View};
use crate::arrays::schedules::Nests;
use crate::arrays::sets::elements::Elements;
use crate::arrays::sets::runs::{Runs, put, take};
use crate::arrays::storage::layout::blend;
use crate::arrays::storage::memory::Places;
use crate::interface::codes::{Mode, NestFlags};
use crate::pe::{collective, comm};
use crate::trace::{Event, Phase};

pub(super) struct Inspection {
    plan: Rc<Plan>,
    /// What the schedule depends on, apart from the plan.
    key: ScheduleKey,
    trackers: Vec<Tracker>,
    /// The tracker of each of the plan's accesses.
    tracker_of: Vec<usize>,
    work: Work,
    position: Option<i64>,
    iteration: Option<i64>,
    is_set_aside: bool,
    set_aside: Vec<i64>,
    log: levels::References,
    meetings: Meetings,
    spans: Spans,
    /// Old contents of what the slice has written in this iteration.
    undo: Vec<(Places, Vec<u8>)>,
}

#[inline]
fn inspecting<R>(cx: &Nests, action: impl FnOnce(&mut Inspection) -> R) -> R {
    action(cx.inspection.borrow_mut().as_mut().expect("the symbol handler is running"))
}

/// Names the value of a scalar that the slice reads.
pub fn depends_on(cx: &Nests, value: &[u8]) {
    cx.scalars.borrow_mut().extend(value);
}

/// Whether the running nest needs a new schedule, so that its slice must run.
pub fn is_stale(cx: &Nests) -> bool {
    let scalars = cx.scalars.take();
    let plan = nest::current(cx, |active| active.plan.clone());
    if !plan.inspected.contains(&true) {
        return false;
    }
    let key = ScheduleKey::new(&plan.accesses, plan.scope, scalars);
    if let Some(schedule) = plan.schedules.borrow_mut().find(&key) {
        cx.stats.schedule_reused();
        cx.trace.note(Event::ScheduleReused);
        nest::current(cx, |active| active.schedule = Some(schedule));
        return false;
    }
    if !plan.scope.inside {
        plan.accesses.iter().for_each(|access| access.section.view.region.is_scheduled.set(true));
    }
    cx.stats.handler_ran();
    cx.trace.note(Event::ScheduleBuilt);
    cx.trace.phase(Phase::Handler);
    inspect(cx, plan, key);
    true
}

fn inspect(cx: &Nests, plan: Rc<Plan>, key: ScheduleKey) {
    let (trackers, tracker_of) = Tracker::for_plan(&plan);
    let work = Work::Set(plan.own[0].clone());
    let (position, iteration, is_set_aside) = (None, None, false);
    let (set_aside, log, undo) = Default::default();
    let is_claimed = trackers.iter().any(|tracker| tracker.claimed);
    let meetings = Meetings::new(if is_claimed { tries::unsearched(cx) } else { 0 });
    let inspection = Inspection {
        spans: Spans::new(&plan),
        plan,
        key,
        trackers,
        tracker_of,
        work,
        position,
        iteration,
        is_set_aside,
        set_aside,
        log,
        meetings,
        undo,
    };
    cx.inspection.replace(Some(inspection));
}

/// The next run of iterations for the slice. When there is none, the schedule has been made.
pub fn next(cx: &Nests) -> Option<Run> {
    let run = inspecting(cx, |inspection| {
        inspection.end_iteration();
        loop {
            let (step, strided) = (inspection.plan.loops[0].step, inspection.plan.has(NestFlags::STRIDED));
            match inspection.work.next(&mut inspection.position, step, strided) {
                None if inspection.fetch_missing(cx) => {
                    inspection.work =
                        Work::Runs(Run::gather(std::mem::take(&mut inspection.set_aside), step));
                    inspection.position = None;
                }
                run => return run,
            }
        }
    });
    if run.is_none()
        && let Some(mut inspection) = cx.inspection.take()
    {
        inspection.turn_spans(cx, 0);
        let Inspection { plan, key, mut trackers, tracker_of, log, meetings, spans, .. } = inspection;
        trackers.iter_mut().for_each(Tracker::end_streak);
        cx.marks
            .take_all()
            .iter()
            .zip(tracker_of)
            .for_each(|(marks, number)| trackers[number].add_marks(marks));
        let (claimed, team) = (trackers.iter().filter(|tracker| tracker.claimed), cx.team(plan.axes()));
        let conflicts = claimed.map(|tracker| tracker.conflicts(cx, team)).reduce(|a, b| a | b);
        let on_any = |across: bool| {
            tries::leave_unsearched(cx, meetings.allowance);
            overlap::on_any(cx, cx.team(plan.scope.axes), across || meetings.any())
        };
        if conflicts.is_some_and(on_any) {
            // The slice runs again, to put the iterations in order.
            plan.belies_claim.set(true);
            inspect(cx, plan, key);
            return next(cx);
        }
        let schedule = Rc::new(schedule::build(cx, &plan, &trackers, log, spans.closed));
        plan.schedules.borrow_mut().keep(key, schedule.clone());
        cx.trace.phase(plan.phase());
        nest::current(cx, |active| active.schedule = Some(schedule));
    }
    run
}

#[inline]
pub fn begin_iteration(cx: &Nests, index: i64) {
    inspecting(cx, |inspection| {
        inspection.end_iteration();
        inspection.iteration = Some(index);
        if inspection.spans.ends_at(index) {
            inspection.turn_spans(cx, index);
        }
    });
}

/// Reports that the iteration touches some bytes, through one of the nest's accesses.
#[inline]
pub fn touch(cx: &Nests, access: usize, address: usize, bytes: i64, how: Mode) {
    #[inline(never)]
    fn in_general(cx: &Nests, access: usize, address: usize, bytes: i64, how: Mode) {
        inspecting(cx, |inspection| inspection.touch(cx, access, address, bytes, how));
    }
    // A machine model counts each reference.
    if cx.trace.is_counting() || !cx.marks.note(access, address, bytes as usize, how) {
        in_general(cx, access, address, bytes, how);
    }
}

/// The same for a section, which a call touches.
pub fn touch_section(
    cx: &Nests,
    access: usize,
    start: Storage,
    how: Mode,
    shape: &[i64],
    ranges: &[i64],
    section: &[i64],
) {
    inspecting(cx, |inspection| {
        let region = &inspection.trackers[inspection.tracker_of[access]].region;
        if let Some(bytes) = section::stretch(region, start, shape, ranges, section) {
            return inspection.touch(cx, access, bytes.start, bytes.len() as i64, how);
        }
        let region = region.clone();
        let view = View::of(region.clone(), start, shape);
        let cover = Section::new(view, section, how | Mode::MAY_DEPEND).cover_over(ranges);
        let how = if cover.as_described { how } else { how - Mode::ENTIRE };
        cover.elements.for_each_run(&region.extents, &mut |start, end| {
            inspection.touch(
                cx,
                access,
                region.storage.at(start).addr(),
                (end - start) * region.storage.element,
                how,
            );
        });
    });
}

/// Whether the slice may read some bytes now. If they are another PE's, they are asked for.
#[inline]
pub fn have(cx: &Nests, access: usize, address: usize, bytes: i64) -> bool {
    inspecting(cx, |inspection| {
        cx.trace.work(1);
        let number = inspection.tracker_of[access];
        inspection.trackers[number].has_lately(address, bytes as usize)
            || inspection.have(cx, number, address, bytes)
    })
}

/// Lets the slice write an element, whose value comes back when the iteration ends.
pub fn save(cx: &Nests, element: Storage) {
    let mut places = Places::default();
    places.add(element, &[1], &Elements::all(&[1]));
    let old = places.read();
    inspecting(cx, |inspection| inspection.undo.push((places, old)));
}

impl Inspection {
    #[inline(never)]
    fn turn_spans(&mut self, cx: &Nests, index: i64) {
        cx.marks.take_spans(|access, span| self.spans.note(access, span));
        self.spans.turn(&self.plan, index);
    }

    #[inline(never)]
    fn have(&mut self, cx: &Nests, number: usize, address: usize, bytes: i64) -> bool {
        let held = self.trackers[number].have(cx, address, bytes);
        self.is_set_aside |= held == Some(false);
        held == Some(true)
    }

    #[inline(always)]
    fn touch(&mut self, cx: &Nests, access: usize, address: usize, bytes: i64, how: Mode) {
        cx.trace.work(1);
        let number = self.tracker_of[access];
        if self.meetings.allowance > 0
            || !self.trackers[number].continues_streak(address, bytes as usize, how)
        {
            self.record(cx, access, address, bytes, how);
        }
    }

    #[inline(never)]
    fn record(&mut self, cx: &Nests, access: usize, address: usize, bytes: i64, how: Mode) {
        let number = self.tracker_of[access];
        self.spans.note(access, (address, address.saturating_add_signed(bytes as isize)));
        let tracker = &mut self.trackers[number];
        if let Some(iteration) = self.iteration.filter(|_| self.meetings.allowance > 0 && tracker.claimed) {
            self.meetings.record(
                number,
                tracker.grains_at(address, bytes),
                iteration,
                how.intersects(Mode::WRITE),
            );
        } else if tracker.suits_marks(bytes as usize, how) && !cx.trace.is_counting() {
            cx.marks.install(access, || tracker.new_marks());
        }
        if let Some((start, end, how)) = tracker.touch(address, bytes, how) {
            self.log.record(number, start, end, how);
        }
    }

    #[inline]
    fn end_iteration(&mut self) {
        let Some(index) = self.iteration.take() else { return };
        while let Some((places, old)) = self.undo.pop() {
            places.write(&old);
        }
        let root = &self.plan.loops[0];
        if std::mem::take(&mut self.is_set_aside) {
            self.set_aside.push(index);
            self.log.drop_iteration();
        } else {
            self.log.end_iteration(|| (index - root.start) / root.step);
        }
    }

    /// Brings every PE the values that it lacks, and says whether any PE lacked one.
    fn fetch_missing(&mut self, cx: &Nests) -> bool {
        if !self.trackers.iter().any(Tracker::may_lack) {
            return false;
        }
        let (grid, me) = (cx.grid(), cx.me());
        if !overlap::on_any(cx, grid.everyone(), !self.set_aside.is_empty()) {
            return false;
        }
        let mut requests = std::collections::BTreeMap::<usize, Vec<u8>>::new();
        for (number, tracker) in self.trackers.iter_mut().enumerate() {
            let (layout, wanted) = (tracker.region.layout(), tracker.take_wanted());
            for (home, part) in layout.divide(&Elements::Runs(wanted)) {
                let request = requests.entry(blend(grid, home, layout.axes(), me)).or_default();
                put(request, number as i64);
                part.to_runs(&layout.extents).encode(request);
            }
        }
        requests.remove(&me);
        let places = |mut request: &[u8]| {
            let mut all = Vec::new();
            while !request.is_empty() {
                let region = &self.trackers[take(&mut request) as usize].region;
                all.push(region.places_of(Runs::decode(&mut request)));
            }
            all
        };
        for (from, request) in
            collective::all_to_all(cx, grid.everyone(), requests.clone().into_iter().collect())
        {
            comm::send(cx, from, &places(&request).iter().flat_map(Places::read).collect::<Vec<u8>>());
        }
        for (owner, request) in requests {
            let reply = comm::recv(cx, owner);
            places(&request).iter().fold(0, |at, part| {
                part.write(&reply[at..at + part.bytes()]);
                at + part.bytes()
            });
        }
        true
    }
}
