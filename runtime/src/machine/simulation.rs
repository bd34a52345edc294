//! The discrete-event simulation. The PE whose clock is earliest takes the next step, the
//! lower-numbered of equals, so the result depends on the trace and the machine alone.

use super::cell::Prices;
use super::network::Links;
use super::protocol::{Channel, Protocol, Step};
use super::{Machine, Overheads};
use crate::grid::Team;
use crate::trace::{Event, Events, Phase, Trace};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Computing,
    Handler,
    Communication,
    Waiting,
}

impl From<Phase> for Activity {
    fn from(phase: Phase) -> Activity {
        match phase {
            Phase::Replicated | Phase::Executor => Activity::Computing,
            Phase::Handler => Activity::Handler,
        }
    }
}

/// A stretch of one PE's time. Each PE's spans follow one another without gaps from time 0.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub pe: usize,
    pub start: f64,
    pub end: f64,
    pub activity: Activity,
    pub phase: Phase,
    pub site: usize,
}

/// Prices a trace: tells `observe` how each PE spends its time, and gives the time at which the last
/// ends. `None` if the PEs' events do not fit together.
pub fn simulate(machine: &Machine, trace: &Trace, observe: &mut dyn FnMut(Span)) -> Option<f64> {
    let pes = trace.pes.iter().map(|record| SimulatedPe {
        events: record.events(),
        steps: VecDeque::new(),
        clock: 0.0,
        site: 0,
        phase: Phase::Replicated,
        state: State::Ready,
    });
    let mut simulation = Simulation {
        machine,
        trace,
        prices: Prices::new(&machine.cell, trace),
        links: Links::new(&machine.network, trace.grid),
        pes: pes.collect(),
        agenda: (0..trace.pes.len()).map(|pe| Reverse((0, pe))).collect(),
        mail: HashMap::new(),
        meetings: HashMap::new(),
        observe,
    };
    while let Some(Reverse((time, pe))) = simulation.agenda.pop() {
        simulation.turn(pe, f64::from_bits(time));
    }
    let mut ends = simulation.pes.iter().map(|pe| (pe.state == State::Done).then_some(pe.clock));
    ends.try_fold(0.0, |last, end| Some(end?.max(last)))
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Ready,
    Receiving(usize, Channel),
    Meeting,
    Done,
}

struct SimulatedPe<'a> {
    events: Events<'a>,
    /// What remains of the event in hand.
    steps: VecDeque<Step>,
    clock: f64,
    site: usize,
    phase: Phase,
    state: State,
}

/// A message on its way.
#[derive(Clone, Copy)]
struct Letter {
    /// When the receiver can start on it, how long it then needs, and the earliest that it can end.
    ready: f64,
    work: f64,
    complete: f64,
}

struct Simulation<'a> {
    machine: &'a Machine,
    trace: &'a Trace<'a>,
    prices: Prices,
    links: Links<'a>,
    pes: Vec<SimulatedPe<'a>>,
    /// When each ready PE has its next turn. The bits of times, which are not negative, order as they do.
    agenda: BinaryHeap<Reverse<(u64, usize)>>,
    mail: HashMap<(usize, usize, Channel), VecDeque<Letter>>,
    /// How many members have come to each team's meeting.
    meetings: HashMap<Team, usize>,
    observe: &'a mut dyn FnMut(Span),
}

impl Simulation<'_> {
    fn schedule(&mut self, pe: usize, time: f64) {
        self.pes[pe].state = State::Ready;
        self.agenda.push(Reverse((time.max(self.pes[pe].clock).to_bits(), pe)));
    }

    fn advance_at(&mut self, pe: usize, end: f64, activity: Activity, site: usize) {
        let start = self.pes[pe].clock;
        if end > start {
            self.pes[pe].clock = end;
            (self.observe)(Span { pe, start, end, activity, phase: self.pes[pe].phase, site });
        }
    }

    fn advance(&mut self, pe: usize, end: f64, activity: Activity) {
        self.advance_at(pe, end, activity, self.pes[pe].site);
    }

    fn spend(&mut self, pe: usize, time: f64, activity: Activity) {
        self.advance(pe, self.pes[pe].clock + time, activity);
    }

    fn turn(&mut self, pe: usize, now: f64) {
        // Forwarding for others may have kept the PE busy since this turn was planned.
        if self.pes[pe].clock > now {
            return self.schedule(pe, now);
        }
        let Some(&step) = self.pes[pe].steps.front() else { return self.compute(pe) };
        match step {
            Step::Send { to, bytes, channel } => self.send(pe, to, bytes, channel),
            Step::Spread { axes, bytes } => self.spread(pe, axes, bytes),
            Step::Spend(time) => self.spend(pe, time, Activity::Communication),
            Step::Meet { axes, time } => return self.meet(pe, axes, time),
            Step::Receive { from, channel } => {
                let letters = self.mail.entry((from, pe, channel)).or_default();
                let Some(&letter) = letters.front() else {
                    return self.pes[pe].state = State::Receiving(from, channel);
                };
                if letter.ready > now {
                    return self.schedule(pe, letter.ready);
                }
                letters.pop_front();
                self.advance(pe, letter.ready, Activity::Waiting);
                self.spend(pe, letter.work, Activity::Communication);
                self.advance(pe, letter.complete, Activity::Waiting);
            }
        }
        self.pes[pe].steps.pop_front();
        self.compute(pe);
    }

    /// Runs a PE up to its next step.
    fn compute(&mut self, pe: usize) {
        let (machine, grid) = (self.machine, self.trace.grid);
        while self.pes[pe].steps.is_empty() {
            let Some(event) = self.pes[pe].events.next() else { return self.pes[pe].state = State::Done };
            let activity = self.pes[pe].phase.into();
            match event {
                Event::Site(site) => self.pes[pe].site = site,
                Event::Phase(phase) => self.pes[pe].phase = phase,
                Event::Ran { statement, times } => {
                    let end = self.pes[pe].clock + times as f64 * self.prices.statement(pe, statement);
                    self.advance_at(pe, end, activity, self.trace.program.statements[statement].site);
                }
                Event::Work(elements) => {
                    self.spend(pe, elements as f64 * machine.cell.handler_step, activity)
                }
                Event::Elapsed(nanoseconds) => self.spend(pe, machine.cell.scale(nanoseconds), activity),
                _ => {
                    let in_io = self.trace.program.sites[self.pes[pe].site].is_io;
                    Protocol { machine, grid, pe, in_io, steps: &mut self.pes[pe].steps }.expand(event)
                }
            }
        }
        self.schedule(pe, 0.0);
    }

    /// Charges the sender, and gives the time at which the message's head leaves.
    fn depart(&mut self, pe: usize, bytes: u64, overheads: Overheads) -> f64 {
        let departure = self.pes[pe].clock + overheads.send;
        let end = departure + bytes as f64 * self.machine.network.send_per_byte;
        self.advance(pe, end, Activity::Communication);
        departure
    }

    fn send(&mut self, pe: usize, to: usize, bytes: u64, channel: Channel) {
        let departure = self.depart(pe, bytes, self.machine.message);
        let mut head = self.links.send(pe, to, bytes, departure);
        if let Some(per_byte) = self.machine.network.forward_per_byte {
            for index in 0..self.links.on_the_way.len() {
                let helper = self.links.on_the_way[index];
                self.advance(helper, departure, Activity::Waiting);
                let end = self.pes[helper].clock + bytes as f64 * per_byte;
                self.advance_at(helper, end, Activity::Communication, self.pes[pe].site);
            }
            head += self.word_by_word(pe, to, bytes);
        }
        self.deliver(pe, to, channel, bytes, head, self.machine.message);
    }

    /// How long the first word of a message takes to pass the PEs on its way, where they forward it.
    fn word_by_word(&self, from: usize, to: usize, bytes: u64) -> f64 {
        let per_word = bytes.min(8) as f64 * self.machine.network.forward_per_byte.unwrap_or(0.0);
        (self.trace.grid.distance(from, to) - 1) as f64 * per_word
    }

    fn spread(&mut self, root: usize, axes: u8, bytes: u64) {
        let overheads = self.machine.broadcast.unwrap_or(self.machine.message);
        let team = self.trace.grid.team(root, axes);
        let departure = self.depart(root, bytes, overheads);
        let heads = self.links.spread(root, axes, team, bytes, departure);
        for (member, head) in team.members().zip(heads).filter(|&(member, _)| member != root) {
            let head = head + self.word_by_word(root, member, bytes);
            self.deliver(root, member, Channel::Broadcast, bytes, head, overheads);
        }
    }

    fn deliver(
        &mut self,
        from: usize,
        to: usize,
        channel: Channel,
        bytes: u64,
        head: f64,
        overheads: Overheads,
    ) {
        let network = &self.machine.network;
        let head = head + overheads.latency;
        let tail = head + self.links.length(bytes).max(bytes as f64 * network.send_per_byte);
        let ready = if network.forward_per_byte.is_some() { head } else { tail };
        let work = overheads.receive + bytes as f64 * network.receive_per_byte;
        self.mail.entry((from, to, channel)).or_default().push_back(Letter { ready, work, complete: tail });
        if self.pes[to].state == State::Receiving(from, channel) {
            self.schedule(to, ready);
        }
    }

    fn meet(&mut self, pe: usize, axes: u8, time: f64) {
        let team = self.trace.grid.team(pe, axes);
        self.pes[pe].state = State::Meeting;
        let present = self.meetings.entry(team).or_default();
        *present = (*present + 1) % team.len();
        if *present == 0 {
            let start = team.members().map(|member| self.pes[member].clock).fold(0.0, f64::max);
            for member in team.members() {
                self.advance(member, start, Activity::Waiting);
                self.spend(member, time, Activity::Communication);
                self.pes[member].steps.pop_front();
                self.schedule(member, 0.0);
            }
        }
    }
}
