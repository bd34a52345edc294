//! Who sends what to whom, and over which links of the torus.

use std::collections::BTreeMap;

use oxyc_runtime::grid::{Grid, binomial_parent};
use oxyc_runtime::machine::{Direction, torus_route, torus_spread};
use oxyc_runtime::trace::{Event, Trace};

#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub messages: u64,
    pub bytes: f64,
}

impl Flow {
    pub fn add(&mut self, other: Flow) {
        self.messages += other.messages;
        self.bytes += other.bytes;
    }
}

#[derive(Clone, Copy, Default)]
pub struct LineTraffic {
    pub flow: Flow,
    /// On PE 0, as `OXY_STATS` counts them.
    pub schedules_built: u64,
    pub schedules_reused: u64,
}

/// A broadcast counts as a message from its root to each member, and a reduction as messages up and
/// down a tree.
pub struct Traffic {
    grid: Grid,
    pub total: Flow,
    pub by_site: Vec<LineTraffic>,
    pub pairs: BTreeMap<(usize, usize), Flow>,
    /// The bytes on each PE's links to the east and to the south, both ways together.
    pub links: Vec<[f64; 2]>,
    /// Messages by the number of bits in their size.
    pub sizes: Vec<u64>,
    /// Messages by their hops.
    pub distances: Vec<u64>,
}

fn count_at(histogram: &mut Vec<u64>, index: usize, count: u64) {
    histogram.resize(histogram.len().max(index + 1), 0);
    histogram[index] += count;
}

impl Traffic {
    pub fn of(trace: &Trace) -> Traffic {
        let mut traffic = Traffic {
            grid: trace.grid,
            total: Flow::default(),
            by_site: vec![LineTraffic::default(); trace.program.sites.len()],
            pairs: BTreeMap::new(),
            links: vec![[0.0; 2]; trace.pes.len()],
            sizes: Vec::new(),
            distances: Vec::new(),
        };
        for (pe, record) in trace.pes.iter().enumerate() {
            let mut site = 0;
            for event in record.events() {
                match event {
                    Event::Site(next) => site = next,
                    _ => traffic.note(pe, site, event),
                }
            }
        }
        for (&(from, to), flow) in &traffic.pairs {
            count_at(&mut traffic.distances, trace.grid.distance(from, to), flow.messages);
            traffic.total.add(*flow);
        }
        traffic
    }

    fn note(&mut self, pe: usize, site: usize, event: Event) {
        let grid = self.grid;
        match event {
            Event::ScheduleBuilt if pe == 0 => self.by_site[site].schedules_built += 1,
            Event::ScheduleReused if pe == 0 => self.by_site[site].schedules_reused += 1,
            Event::Send { to, bytes } => self.routed(site, pe, to, bytes),
            Event::Broadcast { axes, root, bytes } if root == pe => {
                grid.team(pe, axes)
                    .members()
                    .filter(|&to| to != pe)
                    .for_each(|to| self.message(site, pe, to, bytes));
                torus_spread(grid, pe, axes, |from, way, to| self.load(from, way, to, bytes));
            }
            Event::Reduce { axes, bytes } => {
                let team = grid.team(pe, axes);
                if let Some(parent) = binomial_parent(team, team.member(0), pe) {
                    self.routed(site, pe, parent, bytes);
                    self.routed(site, parent, pe, bytes);
                }
            }
            _ => {}
        }
    }

    fn message(&mut self, site: usize, from: usize, to: usize, bytes: u64) {
        let flow = Flow { messages: 1, bytes: bytes as f64 };
        self.by_site[site].flow.add(flow);
        self.pairs.entry((from, to)).or_default().add(flow);
        count_at(&mut self.sizes, (u64::BITS - bytes.leading_zeros()) as usize, 1);
    }

    fn routed(&mut self, site: usize, from: usize, to: usize, bytes: u64) {
        self.message(site, from, to, bytes);
        torus_route(self.grid, from, to, |from, way, to| self.load(from, way, to, bytes));
    }

    fn load(&mut self, from: usize, way: Direction, to: usize, bytes: u64) {
        let (pe, link) = match way {
            Direction::East => (from, 0),
            Direction::West => (to, 0),
            Direction::South => (from, 1),
            Direction::North => (to, 1),
        };
        self.links[pe][link] += bytes as f64;
    }
}
