//! Routes, and the links that messages compete for.

use super::{Network, Topology};
use crate::grid::{Grid, Team};

/// Which of its four links leaves a PE of the torus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    East,
    West,
    South,
    North,
}

/// Goes `steps` hops from a PE, telling `hop` each PE that it leaves and the next. Gives the last.
fn walk(
    grid: Grid,
    from: usize,
    way: Direction,
    steps: usize,
    hop: &mut impl FnMut(usize, Direction, usize),
) -> usize {
    (0..steps).fold(from, |pe, _| {
        let (row, col) = grid.position(pe);
        let next = match way {
            Direction::East => grid.pe_at(row, (col + 1) % grid.cols),
            Direction::West => grid.pe_at(row, (col + grid.cols - 1) % grid.cols),
            Direction::South => grid.pe_at((row + 1) % grid.rows, col),
            Direction::North => grid.pe_at((row + grid.rows - 1) % grid.rows, col),
        };
        hop(pe, way, next);
        next
    })
}

/// The hops of a message on the torus: the shorter way along the row, and then along the column.
pub fn torus_route(grid: Grid, from: usize, to: usize, mut hop: impl FnMut(usize, Direction, usize)) {
    let ((from_row, from_col), (to_row, to_col)) = (grid.position(from), grid.position(to));
    let mut leg = |start, ahead: usize, size: usize, forward, back| {
        let ahead = ahead % size;
        let (way, steps) = if 2 * ahead <= size { (forward, ahead) } else { (back, size - ahead) };
        walk(grid, start, way, steps, &mut hop)
    };
    let corner = leg(from, grid.cols + to_col - from_col, grid.cols, Direction::East, Direction::West);
    leg(corner, grid.rows + to_row - from_row, grid.rows, Direction::South, Direction::North);
}

/// The hops of a broadcast on the torus: both ways along the row, then along the columns.
pub fn torus_spread(grid: Grid, root: usize, axes: u8, mut hop: impl FnMut(usize, Direction, usize)) {
    let mut both_ways = |start, size: usize, forward, back| {
        walk(grid, start, forward, size / 2, &mut hop);
        walk(grid, start, back, (size - 1) / 2, &mut hop);
    };
    if axes & 2 != 0 {
        both_ways(root, grid.cols, Direction::East, Direction::West);
    }
    if axes & 1 != 0 {
        for start in grid.team(root, axes & 2).members() {
            both_ways(start, grid.rows, Direction::South, Direction::North);
        }
    }
}

/// The state of the links. On the torus routing is wormhole: a message's head takes link after link,
/// waiting for each to be free, and keeps them all until its tail has passed. The other networks have
/// buffers, so a message that waits for one link holds up no other.
pub struct Links<'a> {
    network: &'a Network,
    grid: Grid,
    free_at: Vec<f64>,
    route: Vec<usize>,
    /// The PEs that the last message went through.
    pub on_the_way: Vec<usize>,
}

impl<'a> Links<'a> {
    pub fn new(network: &'a Network, grid: Grid) -> Links<'a> {
        Links { network, grid, free_at: Vec::new(), route: Vec::new(), on_the_way: Vec::new() }
    }

    fn find_route(&mut self, from: usize, to: usize) {
        self.route.clear();
        self.on_the_way.clear();
        let (source, target) = (from / self.network.pes_per_node, to / self.network.pes_per_node);
        match self.network.topology {
            _ if source == target => {}
            Topology::Torus => torus_route(self.grid, from, to, |pe, way, next| {
                self.route.push(4 * pe + way as usize);
                self.on_the_way.extend((next != to).then_some(next));
            }),
            Topology::Bus => self.route.push(0),
            Topology::Switch => self.route.extend([2 * source, 2 * target + 1]),
            Topology::Hypercube(width) => {
                let nodes = self.grid.count().div_ceil(self.network.pes_per_node);
                let ports = width.min(nodes) + nodes.div_ceil(width);
                let (from, to) = ((source / width, source % width), (target / width, target % width));
                // Half of the routes go along the column first, which spreads the load over all ports.
                let row_first = (from.0 + from.1 + to.0 + to.1) % 2 == 0;
                let corner = if row_first { (from.0, to.1) } else { (to.0, from.1) };
                for (here, next) in
                    [(from, corner), (corner, to)].into_iter().filter(|(here, next)| here != next)
                {
                    let port = if here.0 == next.0 { next.1 } else { width.min(nodes) + next.0 };
                    self.route.push((here.0 * width + here.1) * ports + port);
                }
            }
        }
    }

    /// When a head that is at a link at `time` has crossed it.
    fn cross(&self, link: usize, time: f64) -> f64 {
        self.free_at.get(link).map_or(time, |free| free.max(time)) + self.network.hop
    }

    fn hold(&mut self, link: usize, until: f64) {
        if self.free_at.len() <= link {
            self.free_at.resize(link + 1, 0.0);
        }
        self.free_at[link] = until;
    }

    /// Queues a message at a buffered link, and gives the time at which its turn comes.
    fn queue(&mut self, link: usize, bytes: u64, time: f64) -> f64 {
        let turn = self.free_at.get(link).map_or(time, |free| free.max(time));
        self.hold(link, turn + self.length(bytes));
        turn
    }

    /// When a head gets to the end of the route, given its turn at each link.
    fn arrival(&mut self, time: f64, mut turn: impl FnMut(&mut Self, usize) -> f64) -> f64 {
        (0..self.route.len())
            .fold(time, |head, index| head.max(turn(self, self.route[index])) + self.network.hop)
    }

    /// The time that a link needs for so many bytes.
    pub fn length(&self, bytes: u64) -> f64 {
        bytes as f64 * self.network.link_per_byte
    }

    /// Sends a message off at `time`, and gives the time at which its head arrives.
    pub fn send(&mut self, from: usize, to: usize, bytes: u64, time: f64) -> f64 {
        self.find_route(from, to);
        if self.network.topology != Topology::Torus {
            return self.arrival(time, |links, link| links.queue(link, bytes, time));
        }
        let head = self.route.iter().fold(time, |time, &link| self.cross(link, time));
        for index in 0..self.route.len() {
            // The tail leaves the early links sooner than the last.
            let hops_after = (self.route.len() - index) as f64;
            self.hold(self.route[index], head + self.length(bytes) - hops_after * self.network.hop);
        }
        head
    }

    /// Sends a broadcast off at `time`, which the network copies where routes part. Gives the time at
    /// which its head reaches each member, by rank.
    pub fn spread(&mut self, root: usize, axes: u8, team: Team, bytes: u64, time: f64) -> Vec<f64> {
        let mut heads = vec![time; team.len()];
        let length = self.length(bytes) - self.network.hop;
        if self.network.topology == Topology::Torus {
            torus_spread(self.grid, root, axes, |pe, way, next| {
                let [here, there] = [pe, next].map(|pe| team.rank(pe).expect("it spreads within its team"));
                heads[there] = self.cross(4 * pe + way as usize, heads[here]);
                self.hold(4 * pe + way as usize, heads[there] + length);
            });
        } else {
            let mut turns = std::collections::BTreeMap::new();
            for (head, member) in heads.iter_mut().zip(team.members()) {
                self.find_route(root, member);
                *head = self.arrival(time, |links, link| {
                    *turns.entry(link).or_insert_with(|| links.queue(link, bytes, time))
                });
            }
        }
        heads
    }
}
