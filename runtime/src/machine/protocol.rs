//! How a machine carries out each kind of transfer.

use super::{Machine, ShortReduction, Topology};
use crate::grid::{Grid, Team, binomial_children, binomial_parent};
use crate::trace::Event;
use std::collections::VecDeque;

/// Messages of different channels may overtake each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    Program,
    Tree,
    Broadcast,
}

#[derive(Clone, Copy)]
pub enum Step {
    Send {
        to: usize,
        bytes: u64,
        channel: Channel,
    },
    Receive {
        from: usize,
        channel: Channel,
    },
    /// A broadcast by the network, from this PE.
    Spread {
        axes: u8,
        bytes: u64,
    },
    /// Waits for the whole team, which then spends this time together.
    Meet {
        axes: u8,
        time: f64,
    },
    /// Communication that involves no other PE.
    Spend(f64),
}

/// Turns one PE's events into steps.
pub struct Protocol<'a> {
    pub machine: &'a Machine,
    pub grid: Grid,
    pub pe: usize,
    /// Whether the PE is in an input or output statement.
    pub in_io: bool,
    pub steps: &'a mut VecDeque<Step>,
}

fn levels(len: usize) -> f64 {
    len.next_power_of_two().ilog2().into()
}

impl Protocol<'_> {
    pub fn expand(&mut self, event: Event) {
        let host = self.machine.host;
        let host_transfer = |bytes: u64, start_up: f64, per_byte: f64| {
            Step::Spend(
                bytes as f64 * per_byte + if bytes as f64 >= host.buffer_bytes { start_up } else { 0.0 },
            )
        };
        match event {
            Event::Send { to, bytes } => {
                self.steps.push_back(Step::Send { to, bytes, channel: Channel::Program })
            }
            Event::Receive { from, .. } => {
                self.steps.push_back(Step::Receive { from, channel: Channel::Program })
            }
            Event::Broadcast { axes, .. } if self.in_io && host.reaches_all => {
                self.steps.push_back(Step::Meet { axes, time: 0.0 })
            }
            Event::Broadcast { axes, root, bytes } => self.broadcast(axes, root, bytes),
            Event::Reduce { axes, bytes } => self.reduce(axes, bytes),
            Event::Barrier { axes } => match self.machine.barrier {
                Some(time) if axes == 3 => self.steps.push_back(Step::Meet { axes, time }),
                _ => self.reduce(axes, 0),
            },
            Event::Input(bytes) => {
                self.steps.push_back(host_transfer(bytes, host.input, host.input_per_byte))
            }
            Event::Output(bytes) => {
                self.steps.push_back(host_transfer(bytes, host.output, host.output_per_byte))
            }
            _ => {}
        }
    }

    fn team(&self, axes: u8) -> Team {
        self.grid.team(self.pe, axes)
    }

    fn broadcast(&mut self, axes: u8, root: usize, bytes: u64) {
        let (team, channel) = (self.team(axes), Channel::Tree);
        if self.machine.broadcast.is_none() {
            self.steps
                .extend(binomial_parent(team, root, self.pe).map(|from| Step::Receive { from, channel }));
            self.steps.extend(binomial_children(team, root, self.pe).map(|to| Step::Send {
                to,
                bytes,
                channel,
            }));
        } else if self.pe == root {
            self.steps.push_back(Step::Spread { axes, bytes });
        } else {
            self.steps.push_back(Step::Receive { from: root, channel: Channel::Broadcast });
        }
    }

    /// The library's way for a few values, or whole messages up a tree and a broadcast back, whichever
    /// should be quicker.
    fn reduce(&mut self, axes: u8, bytes: u64) {
        let (team, channel) = (self.team(axes), Channel::Tree);
        let short = self.machine.reduction.map(|reduction| self.short_time(reduction, axes, bytes));
        if let Some(time) = short.filter(|&time| bytes <= 16 || time <= self.tree_time(team, bytes)) {
            return self.steps.push_back(Step::Meet { axes, time });
        }
        let root = team.member(0);
        for from in binomial_children(team, root, self.pe).rev() {
            self.steps
                .extend([Step::Receive { from, channel }, Step::Spend(self.machine.cell.combine(bytes))]);
        }
        self.steps.extend(binomial_parent(team, root, self.pe).map(|to| Step::Send { to, bytes, channel }));
        self.broadcast(axes, root, bytes);
    }

    fn short_time(&self, reduction: ShortReduction, axes: u8, bytes: u64) -> f64 {
        let network = &self.machine.network;
        let lengths = [1, 2].map(|axis| self.team(axes & axis).len()).into_iter().filter(|&len| len > 1);
        let once = |fixed: f64, stage: f64| -> f64 {
            // Up the tree and down again, the messages pass the whole row or column twice.
            let hops = |len: usize| if network.topology == Topology::Torus { 2 * (len - 1) } else { 0 };
            lengths.clone().map(|len| fixed + stage * levels(len) + hops(len) as f64 * network.hop).sum()
        };
        match bytes {
            9..=16 => once(reduction.pair_fixed, reduction.pair_stage),
            _ => once(reduction.fixed, reduction.stage) * bytes.div_ceil(8).max(1) as f64,
        }
    }

    fn tree_time(&self, team: Team, bytes: u64) -> f64 {
        let Machine { network, message, cell, .. } = self.machine;
        let per_byte = network.send_per_byte.max(network.link_per_byte) + network.receive_per_byte;
        let one = message.send + message.latency + message.receive + network.hop + per_byte * bytes as f64;
        let back = if self.machine.broadcast.is_some() { 1.0 } else { levels(team.len()) };
        (one + cell.combine(bytes)) * levels(team.len()) + one * back
    }
}
