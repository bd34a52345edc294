//! `oxyc lsp`: the language server.
//!
//! One thread reads messages. The main one keeps the [`workspace`], compiles it into a [`snapshot`]
//! whenever no message is waiting, and answers requests from that. A third runs the advisor, so
//! that errors never wait for advice.

mod client;
mod completion;
mod hover;
mod navigation;
mod positions;
mod problems;
mod server;
mod snapshot;
mod workspace;

use std::io::{self, ErrorKind};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::{ErrorCode, Message};
use serde_json::json;

use crate::failure::{Failure, Outcome};
use server::{Event, Server};

pub fn serve() -> Outcome {
    let (events, inbox) = mpsc::channel();
    let (jobs, queue) = mpsc::channel::<server::Job>();
    let reader = events.clone();
    thread::spawn(move || read_messages(&reader));
    let advise = move || {
        queue.into_iter().filter_map(|job| guarded(job).ok()).try_for_each(|done| events.send(done).ok())
    };
    oxyc_ir::stack::thread().spawn(advise).map_err(Failure::io("start", "a thread"))?;

    let mut server = Server::new(jobs);
    loop {
        let event = inbox.try_recv().unwrap_or_else(|_| {
            let _reported = guarded(|| server.refresh());
            inbox.recv().unwrap_or(Event::Closed)
        });
        match event {
            Event::Closed => return Ok(()),
            Event::Message(Message::Notification(note)) if note.method == "exit" => {
                let early = || Failure::Error("the client sent `exit` without `shutdown`".to_owned());
                return server.is_shut_down().then_some(()).ok_or_else(early);
            }
            event => drop(guarded(|| server.handle(event))),
        }
    }
}

/// Turns a fault of the compiler into its message. The panic hook has logged it already.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!("internal compiler error: {}", text.unwrap_or("unknown cause"))
    })
}

fn send(message: impl Into<Message>) {
    // If the client has gone, the reader meets the end of its input and ends the server.
    let _ = message.into().write(&mut io::stdout().lock());
}

fn read_messages(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        match read_frame(&mut input).map(|frame| frame.map(|body| serde_json::from_slice(&body))) {
            Ok(Some(Ok(message))) => drop(events.send(Event::Message(message))),
            Ok(Some(Err(error))) => refuse(&error.to_string()),
            Err(error) if error.kind() == ErrorKind::InvalidData => refuse(&error.to_string()),
            Ok(None) | Err(_) => return drop(events.send(Event::Closed)),
        }
    }
}

/// The body of the next message. `lsp-server`'s own reader trusts the length and cannot go on after
/// stray bytes; this one skips to the next `Content-Length`.
fn read_frame(input: &mut impl io::BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            let parsed = value.trim().parse::<u32>().ok().filter(|&bytes| bytes < 1 << 28);
            length =
                Some(parsed.ok_or_else(|| io::Error::new(ErrorKind::InvalidData, "bad Content-Length"))?);
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = vec![0; length as usize];
            return input.read_exact(&mut body).map(|()| Some(body));
        }
    }
}

/// Answers a message that is too broken to have an id, which `lsp-server` has no type for.
fn refuse(why: &str) {
    let error =
        json!({ "code": ErrorCode::ParseError as i32, "message": format!("unreadable message: {why}") });
    let body = json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string();
    let mut output = io::stdout().lock();
    let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let _ = io::Write::write_all(&mut output, frame.as_bytes()).and_then(|()| io::Write::flush(&mut output));
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_message() {
        let fault = super::guarded(|| panic!("loop {}", 7));
        assert_eq!(fault, Err::<(), _>("internal compiler error: loop 7".to_owned()));
    }
}
