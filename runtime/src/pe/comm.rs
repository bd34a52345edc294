//! Messages from one PE to another: untagged, and in order for each pair. A send never deadlocks,
//! and a PE may send to itself.

use super::Pe;
use crate::trace::Event;
use crate::transport::{Alarm, Piece, Transport};

pub(crate) fn connect(pe: &Pe, transport: Box<dyn Transport>) {
    pe.transport.replace(Some(transport));
}

pub(crate) fn disconnect(pe: &Pe) {
    if let Some(mut transport) = pe.transport.take() {
        transport.flush();
    }
}

#[inline]
fn with_transport<R>(pe: &Pe, partner: usize, action: impl FnOnce(&mut dyn Transport) -> R) -> R {
    assert!(partner < pe.count(), "there is no PE {partner}");
    action(pe.transport.borrow_mut().as_deref_mut().expect("several PEs have a transport"))
}

pub(crate) fn raise_alarm(pe: &Pe, alarm: Alarm) {
    pe.transport.borrow_mut().iter_mut().for_each(|transport| transport.raise_alarm(alarm));
}

pub(crate) fn has_alarm(pe: &Pe, matters: &dyn Fn(Alarm) -> bool) -> bool {
    with_transport(pe, pe.me(), |transport| transport.has_alarm(matters))
}

pub fn send(pe: &Pe, to: usize, bytes: &[u8]) {
    send_with(pe, to, bytes.len(), &mut reader(bytes));
}

pub fn recv(pe: &Pe, from: usize) -> Vec<u8> {
    if from == pe.me() {
        return quiet::recv(pe, from);
    }
    pe.trace.transfer(|| quiet::recv(pe, from), |bytes| [Event::Receive { from, bytes: bytes.len() as u64 }])
}

/// Receives a message of exactly this length.
pub fn recv_into(pe: &Pe, from: usize, bytes: &mut [u8]) {
    recv_with(pe, from, bytes.len(), &mut writer(bytes));
}

/// Sends `len` bytes that `fill` writes straight into the transport's buffer, in consecutive pieces,
/// each a multiple of 16 bytes but the last. `fill` must not communicate.
pub fn send_with(pe: &Pe, to: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
    if to == pe.me() {
        return quiet::send_with(pe, to, len, fill);
    }
    pe.stats.count_transfer(len);
    pe.trace.transfer(|| quiet::send_with(pe, to, len, fill), |()| [Event::Send { to, bytes: len as u64 }]);
}

/// Receives a message of exactly `len` bytes, in pieces like those of [`send_with`].
pub fn recv_with(pe: &Pe, from: usize, len: usize, drain: &mut dyn FnMut(&[u8])) {
    if from == pe.me() {
        return quiet::recv_with(pe, from, len, drain);
    }
    pe.trace.transfer(
        || quiet::recv_with(pe, from, len, drain),
        |()| [Event::Receive { from, bytes: len as u64 }],
    );
}

/// [`send_with`] and [`recv_with`] at once, piece by piece. When PEs trade long messages this saves
/// storing the one that arrives during the send. `drain` must not write what `fill` reads. The
/// partners may use any of this module's functions.
pub fn exchange_with(
    pe: &Pe,
    to: usize,
    send_len: usize,
    fill: &mut dyn FnMut(&mut [u8]),
    from: usize,
    recv_len: usize,
    drain: &mut dyn FnMut(&[u8]),
) {
    if to == pe.me() || from == pe.me() {
        send_with(pe, to, send_len, fill);
        return recv_with(pe, from, recv_len, drain);
    }
    pe.stats.count_transfer(send_len);
    let exchange = |transport: &mut dyn Transport| {
        // A few pieces' head start keeps both PEs busy.
        const LEAD: usize = 4;
        let size = transport.piece_size();
        let (sends, receives) = (send_len.div_ceil(size).max(1), recv_len.div_ceil(size).max(1));
        for step in 0..sends.max(receives + LEAD) {
            if step < sends {
                send_piece(pe, transport, to, send_len, size.min(send_len - step * size), fill);
            }
            if (LEAD..receives + LEAD).contains(&step) {
                receive_piece(pe, transport, from, |piece| {
                    check_length(pe, from, piece.total, recv_len);
                    drain(piece.bytes);
                });
            }
        }
    };
    let events =
        [Event::Send { to, bytes: send_len as u64 }, Event::Receive { from, bytes: recv_len as u64 }];
    pe.trace.transfer(|| with_transport(pe, to.max(from), exchange), |()| events);
}

#[inline]
fn send_piece(
    pe: &Pe,
    transport: &mut dyn Transport,
    to: usize,
    total: usize,
    len: usize,
    fill: &mut dyn FnMut(&mut [u8]),
) {
    let wait = pe.trace.begin_wait();
    transport.send(to, total, len, &mut |piece| {
        pe.trace.end_wait(wait);
        fill(piece);
    });
}

#[inline]
fn receive_piece(pe: &Pe, transport: &mut dyn Transport, from: usize, mut take: impl FnMut(Piece<'_>)) {
    let wait = pe.trace.begin_wait();
    transport.receive(from, &mut |piece| {
        pe.trace.end_wait(wait);
        take(piece);
    });
}

fn reader(mut bytes: &[u8]) -> impl FnMut(&mut [u8]) {
    move |piece| piece.copy_from_slice(bytes.split_off(..piece.len()).expect("pieces add up"))
}

fn writer(mut bytes: &mut [u8]) -> impl FnMut(&[u8]) {
    move |piece| bytes.split_off_mut(..piece.len()).expect("pieces add up").copy_from_slice(piece)
}

fn check_length(pe: &Pe, from: usize, sent: usize, expected: usize) {
    assert!(sent == expected, "PE {} expected {expected} bytes from PE {from}, which sent {sent}", pe.me());
}

/// The same messages, left out of the statistics and the trace.
pub(crate) mod quiet {
    use super::{Pe, check_length, reader, receive_piece, send_piece, with_transport, writer};
    use crate::transport::Piece;

    pub fn send(pe: &Pe, to: usize, bytes: &[u8]) {
        send_with(pe, to, bytes.len(), &mut reader(bytes));
    }

    pub fn recv(pe: &Pe, from: usize) -> Vec<u8> {
        let mut bytes = Vec::new();
        receive_pieces(pe, from, |piece| {
            bytes.reserve_exact(piece.total - bytes.len());
            bytes.extend_from_slice(piece.bytes);
        });
        bytes
    }

    pub fn recv_into(pe: &Pe, from: usize, bytes: &mut [u8]) {
        recv_with(pe, from, bytes.len(), &mut writer(bytes));
    }

    pub fn send_with(pe: &Pe, to: usize, len: usize, fill: &mut dyn FnMut(&mut [u8])) {
        if to == pe.me() {
            let mut bytes = vec![0; len];
            fill(&mut bytes);
            return pe.to_self.borrow_mut().push_back(bytes);
        }
        with_transport(pe, to, |transport| {
            let (size, mut left) = (transport.piece_size(), len);
            while left > size {
                send_piece(pe, transport, to, len, size, fill);
                left -= size;
            }
            send_piece(pe, transport, to, len, left, fill);
        });
    }

    pub fn recv_with(pe: &Pe, from: usize, len: usize, drain: &mut dyn FnMut(&[u8])) {
        receive_pieces(pe, from, |piece| {
            check_length(pe, from, piece.total, len);
            drain(piece.bytes);
        });
    }

    fn receive_pieces(pe: &Pe, from: usize, mut take: impl FnMut(Piece<'_>)) {
        if from == pe.me() {
            let bytes = pe.to_self.borrow_mut().pop_front().expect("a PE waits for itself");
            return take(Piece { total: bytes.len(), bytes: &bytes });
        }
        with_transport(pe, from, |transport| {
            let (mut received, mut complete) = (0, false);
            while !complete {
                receive_piece(pe, transport, from, |piece| {
                    received += piece.bytes.len();
                    complete = received == piece.total;
                    take(piece);
                });
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pe::testing::{on_grid, try_on_grid};

    #[test]
    fn messages_of_any_length_arrive_in_order() {
        let messages = |from: usize| [0, 1, 48, 49, 500].map(|len| vec![from as u8; len]);
        on_grid("3", |pe| {
            (0..3).for_each(|to| messages(pe.me()).iter().for_each(|bytes| send(&pe, to, bytes)));
            (0..3).for_each(|from| assert_eq!([(); 5].map(|()| recv(&pe, from)), messages(from)));
            assert_eq!(pe.stats.messages_and_bytes(), [10, 2 * 598], "those to itself do not count");
        });
    }

    #[test]
    fn a_message_of_the_wrong_length_is_refused() {
        let ends = try_on_grid("2", |pe| {
            if pe.me() == 0 { send(&pe, 1, &[0; 3]) } else { recv_into(&pe, 0, &mut [0; 4]) }
        });
        assert_eq!(ends, [Ok(()), Err("PE 1 expected 4 bytes from PE 0, which sent 3".to_owned())]);
    }
}
