//! Modelled machines, and the simulation that prices a trace on one.
//!
//! Times are in microseconds and sizes in bytes.

mod cell;
mod network;
mod protocol;
mod settings;
mod simulation;

use crate::grid::Grid;
use crate::trace::program::OPERATIONS;
pub use network::{Direction, torus_route, torus_spread};
pub use settings::Mistake;
pub use simulation::{Activity, Span, simulate};

#[derive(Clone, Debug)]
pub struct Machine {
    pub name: String,
    pub title: String,
    /// Its size unless `OXY_PES` says otherwise.
    pub grid: Grid,
    cell: Cell,
    network: Network,
    /// How a message from one PE to another is paid for.
    message: Overheads,
    /// The same for a broadcast by the network. Without one, a broadcast is a tree of messages.
    broadcast: Option<Overheads>,
    reduction: Option<ShortReduction>,
    /// The time of a barrier among all PEs, where there is a network for it.
    barrier: Option<f64>,
    host: Host,
}

#[derive(Clone, Debug)]
struct Cell {
    operations: [f64; OPERATIONS.len()],
    cache_bytes: f64,
    miss_per_byte: f64,
    /// For each element that the runtime deals with one by one.
    handler_step: f64,
    /// A multiply-add on array elements in cache, with its turn of a loop.
    multiply_add: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Topology {
    /// Routed along the row first, then the column.
    Torus,
    /// All traffic shares one link.
    Bus,
    /// Nodes in rows of this width, each linked directly to all in its row and its column.
    Hypercube(usize),
    /// Each node has a link to one central switch and a link back.
    Switch,
}

#[derive(Clone, Debug)]
struct Network {
    topology: Topology,
    pes_per_node: usize,
    link_per_byte: f64,
    hop: f64,
    /// In a systolic machine, PEs move each word themselves: this is the time that one on the way
    /// spends, and a receiver works while the message is still coming in.
    forward_per_byte: Option<f64>,
    send_per_byte: f64,
    receive_per_byte: f64,
}

#[derive(Clone, Copy, Debug)]
struct Overheads {
    /// The sender's time.
    send: f64,
    /// Time in flight that occupies neither PE nor any link.
    latency: f64,
    /// The receiver's time.
    receive: f64,
}

/// A library's trees of short messages, along one axis of the torus after the other.
#[derive(Clone, Copy, Debug)]
struct ShortReduction {
    /// For one value: on each axis, and for each level of its tree.
    fixed: f64,
    stage: f64,
    /// The same for a value with its index.
    pair_fixed: f64,
    pair_stage: f64,
}

#[derive(Clone, Copy, Debug)]
struct Host {
    /// Whether its link reaches every PE, so that input and output need no broadcast on the network.
    reaches_all: bool,
    /// Statements that move fewer bytes go through a buffer, and pay no start-up.
    buffer_bytes: f64,
    input: f64,
    input_per_byte: f64,
    output: f64,
    output_per_byte: f64,
}

impl Machine {
    /// For estimates that run nothing: the time of a multiply-add, of a short message, and of each further byte.
    pub fn rough_costs(&self) -> [f64; 3] {
        let (Overheads { send, latency, receive }, network) = (self.message, &self.network);
        let per_byte = network.link_per_byte.max(network.send_per_byte + network.receive_per_byte);
        [self.cell.multiply_add, send + latency + receive + network.hop, per_byte]
    }
}
