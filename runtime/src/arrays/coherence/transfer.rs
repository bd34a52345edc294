//! Moves data between PEs, in one message for each partner.

use crate::arrays::storage::memory::{Cursor, Places};
use crate::pe::Pe;
use crate::pe::{collective, comm};

/// What this PE sends and receives, with the partners. Two PEs list what passes between them in
/// the same order.
#[derive(Debug, Default)]
pub struct Transfer {
    /// These come first.
    pub broadcasts: Vec<Broadcast>,
    pub sends: Vec<(usize, Places)>,
    pub receives: Vec<(usize, Places)>,
}

/// From one PE to all along some axes.
#[derive(Debug)]
pub struct Broadcast {
    pub axes: u8,
    pub root: usize,
    pub places: Places,
}

impl Broadcast {
    pub fn run(&self, cx: &Pe) {
        let team = cx.team(self.axes);
        if team.len() > 1 {
            self.places.update(|bytes| collective::broadcast(cx, team, self.root, bytes));
        }
    }
}

/// Above this many bytes, sending everything first would make the partners store it.
const BUFFERED: usize = 1 << 17;

struct Message<'a> {
    /// How far on from the sender the receiver is, which orders the messages alike at both ends.
    shift: usize,
    partner: usize,
    places: Vec<&'a Places>,
    bytes: usize,
}

fn messages<'a>(
    parts: impl Iterator<Item = &'a (usize, Places)>,
    shift: impl Fn(usize) -> usize,
) -> Vec<Message<'a>> {
    let mut parts: Vec<_> = parts.filter(|part| part.1.bytes() > 0).collect();
    parts.sort_by_key(|part| shift(part.0));
    let message = |parts: &[&'a (usize, Places)]| Message {
        shift: shift(parts[0].0),
        partner: parts[0].0,
        places: parts.iter().map(|part| &part.1).collect(),
        bytes: parts.iter().map(|part| part.1.bytes()).sum(),
    };
    parts.chunk_by(|a, b| a.0 == b.0).map(message).collect()
}

impl Message<'_> {
    fn send(&self, cx: &Pe) {
        let mut cursor = Cursor::new(&self.places);
        comm::send_with(cx, self.partner, self.bytes, &mut |piece| cursor.read(piece));
    }

    fn receive(&self, cx: &Pe) {
        let mut cursor = Cursor::new(&self.places);
        comm::recv_with(cx, self.partner, self.bytes, &mut |piece| cursor.write(piece));
    }

    fn trade(&self, cx: &Pe, incoming: &Message) {
        let (mut from, mut to) = (Cursor::new(&self.places), Cursor::new(&incoming.places));
        let (fill, drain) = (&mut |piece: &mut [u8]| from.read(piece), &mut |piece: &[u8]| to.write(piece));
        comm::exchange_with(cx, self.partner, self.bytes, fill, incoming.partner, incoming.bytes, drain);
    }
}

/// Carries out transfers together. None may receive into a place that one sends from.
pub fn run(cx: &Pe, transfers: &[&Transfer]) {
    transfers.iter().flat_map(|each| &each.broadcasts).for_each(|each| each.run(cx));
    // The steps of a pipeline are many, and need no sorting.
    match transfers {
        [Transfer { sends, receives, .. }] if sends.len() + receives.len() == 1 => {
            let (partner, places) = sends.iter().chain(receives).next().expect("there is one");
            let (places, bytes) = ([places], places.bytes());
            let mut cursor = Cursor::new(&places);
            return match sends.is_empty() {
                _ if bytes == 0 => {}
                true => comm::recv_with(cx, *partner, bytes, &mut |piece| cursor.write(piece)),
                false => comm::send_with(cx, *partner, bytes, &mut |piece| cursor.read(piece)),
            };
        }
        _ => {}
    }
    let (me, count) = (cx.me(), cx.count());
    let sends = messages(transfers.iter().flat_map(|each| &each.sends), |to| (to + count - me) % count);
    let receives =
        messages(transfers.iter().flat_map(|each| &each.receives), |from| (me + count - from) % count);
    let mut receives = receives.iter().peekable();
    let long = sends.iter().map(|message| message.bytes).sum::<usize>() > BUFFERED;
    for send in &sends {
        while let Some(earlier) = receives.next_if(|receive| long && receive.shift < send.shift) {
            earlier.receive(cx);
        }
        match receives.next_if(|receive| long && receive.shift == send.shift) {
            Some(receive) => send.trade(cx, receive),
            None => send.send(cx),
        }
    }
    receives.for_each(|each| each.receive(cx));
}

impl Transfer {
    pub fn is_empty(&self) -> bool {
        self.broadcasts.is_empty() && self.sends.is_empty() && self.receives.is_empty()
    }

    /// Keeps the partners going, and leaves this PE's memory as it is.
    pub fn run_and_discard(&self, cx: &Pe) {
        messages(self.sends.iter(), |to| to).iter().for_each(|each| each.send(cx));
        for message in messages(self.receives.iter(), |from| from) {
            comm::recv_with(cx, message.partner, message.bytes, &mut |_| {});
        }
    }
}
