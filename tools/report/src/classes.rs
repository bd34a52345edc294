//! Groups the PEs that behave alike, so that a thousand can be read as a few.

use std::collections::HashMap;

use oxyc_runtime::machine::Activity;
use oxyc_runtime::trace::{Event, Trace};

use crate::folding::{Folder, Item};
use crate::profile::Profile;
use crate::spans::Run;
use crate::units::ratio;

/// The most lines in an outline.
const OUTLINE: usize = 40;
/// A PE is odd if its computing differs from the median PE's by more than this factor.
const ODD: f64 = 1.3;

/// An event without its size, and with a partner given by rows and columns from the PE itself.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Deed {
    Send(isize, isize),
    Receive(isize, isize),
    Broadcast(u8),
    Reduce(u8),
    Barrier(u8),
    BuildSchedule,
}

pub struct Class {
    pub members: Vec<usize>,
    /// The folded events, each with its depth of nesting.
    pub outline: Vec<(usize, String)>,
}

pub struct Classes {
    /// The largest first.
    pub classes: Vec<Class>,
    /// PEs that stand out, and how.
    pub odd: Vec<(usize, String)>,
}

impl Classes {
    pub fn of(run: &Run, profile: &Profile) -> Classes {
        let mut folder = Folder::new();
        let mut groups: HashMap<Vec<Item>, Vec<usize>> = HashMap::new();
        for pe in 0..run.trace.pes.len() {
            groups.entry(folder.fold(deeds(run.trace, pe))).or_default().push(pe);
        }
        let classes = groups.into_iter().map(|(items, members)| {
            let mut outline = Vec::new();
            write_outline(run, &folder, &items, 0, &mut outline);
            Class { members, outline }
        });
        let mut classes: Vec<Class> = classes.collect();
        classes.sort_by_key(|class| (std::cmp::Reverse(class.members.len()), class.members[0]));
        Classes { odd: odd_ones(&classes, profile), classes }
    }
}

fn deeds<'a>(trace: &'a Trace, pe: usize) -> impl Iterator<Item = (usize, Deed)> + 'a {
    let grid = trace.grid;
    let offset = move |other: usize| {
        let shorter = |to: usize, from: usize, size: usize| {
            let ahead = (to + size - from) % size;
            ahead as isize - if 2 * ahead > size { size as isize } else { 0 }
        };
        let (here, there) = (grid.position(pe), grid.position(other));
        (shorter(there.0, here.0, grid.rows), shorter(there.1, here.1, grid.cols))
    };
    let mut site = 0;
    trace.pes[pe].events().filter_map(move |event| {
        let deed = match event {
            Event::Site(next) => {
                site = next;
                return None;
            }
            Event::Send { to, .. } => Deed::Send(offset(to).0, offset(to).1),
            Event::Receive { from, .. } => Deed::Receive(offset(from).0, offset(from).1),
            Event::Broadcast { axes, .. } => Deed::Broadcast(axes),
            Event::Reduce { axes, .. } => Deed::Reduce(axes),
            Event::Barrier { axes } => Deed::Barrier(axes),
            Event::ScheduleBuilt => Deed::BuildSchedule,
            _ => return None,
        };
        Some((site, deed))
    })
}

fn write_outline(
    run: &Run,
    folder: &Folder<(usize, Deed)>,
    items: &[Item],
    depth: usize,
    lines: &mut Vec<(usize, String)>,
) {
    for item in items {
        if lines.len() >= OUTLINE {
            lines.truncate(OUTLINE);
            return lines.push((0, "…".to_owned()));
        }
        match *item {
            Item::Plain(event) => {
                let (site, deed) = folder.event(event);
                lines.push((depth, format!("{}  {deed}", run.place(*site))));
            }
            Item::Repeat { body, times } => {
                lines.push((depth, format!("{times} times:")));
                write_outline(run, folder, folder.body(body), depth + 1, lines);
            }
        }
    }
}

impl std::fmt::Display for Deed {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let way = |rows: isize, cols: isize| {
            let legs =
                [(rows, "south", "north"), (cols, "east", "west")].into_iter().filter(|leg| leg.0 != 0);
            let legs =
                legs.map(|(hops, on, back)| format!("{} {}", hops.abs(), if hops > 0 { on } else { back }));
            legs.collect::<Vec<_>>().join(", ")
        };
        let team = |axes: u8| ["along its column", "along its row", "among all"][usize::from(axes) - 1];
        match *self {
            Deed::Send(rows, cols) => write!(formatter, "send to {}", way(rows, cols)),
            Deed::Receive(rows, cols) => write!(formatter, "receive from {}", way(rows, cols)),
            Deed::Broadcast(axes) => write!(formatter, "broadcast {}", team(axes)),
            Deed::Reduce(axes) => write!(formatter, "reduction {}", team(axes)),
            Deed::Barrier(axes) => write!(formatter, "barrier {}", team(axes)),
            Deed::BuildSchedule => write!(formatter, "build a schedule"),
        }
    }
}

fn odd_ones(classes: &[Class], profile: &Profile) -> Vec<(usize, String)> {
    let work = |pe: usize| {
        profile.by_pe[pe][Activity::Computing as usize] + profile.by_pe[pe][Activity::Handler as usize]
    };
    let mut pes: Vec<usize> = (0..profile.by_pe.len()).collect();
    pes.sort_by(|&a, &b| work(b).total_cmp(&work(a)));
    let median = work(pes[pes.len() / 2]);
    let mut odd: Vec<(usize, String)> = Vec::new();
    for &pe in pes.iter().filter(|&&pe| work(pe) > ODD * median || ODD * work(pe) < median) {
        let remark = match ratio(work(pe), median) {
            _ if median == 0.0 => "computes, and most PEs do not".to_owned(),
            factor => format!("computes {factor:.2} times as long as the median PE"),
        };
        odd.push((pe, remark));
    }
    // Where most PEs are alone in their class, that marks none of them out.
    let loners: Vec<usize> =
        classes.iter().filter(|class| class.members.len() == 1).map(|class| class.members[0]).collect();
    if 4 * loners.len() <= pes.len() {
        let unmentioned: Vec<usize> =
            loners.into_iter().filter(|pe| odd.iter().all(|(other, _)| other != pe)).collect();
        odd.extend(unmentioned.into_iter().map(|pe| (pe, "communicates like no other PE".to_owned())));
    }
    odd
}

impl Class {
    /// Its members as a short list of ranges.
    pub fn roll(&self) -> String {
        let runs = self.members.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
            [first, .., last] => format!("{first}–{last}"),
            _ => run[0].to_string(),
        });
        let mut runs: Vec<String> = runs.take(7).collect();
        if let Some(last) = runs.get_mut(6) {
            *last = "…".to_owned();
        }
        runs.join(", ")
    }
}
