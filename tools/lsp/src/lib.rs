//! `oxyc lsp`: the language server.
//!
//! One thread reads messages. The main one keeps the [`workspace`], compiles it into a [`snapshot`]
//! whenever no message is waiting, and answers requests from that. A third runs the advisor, so
//! that errors never wait for advice.

mod client;
mod completion;
mod guard;
mod hover;
mod navigation;
mod outline;
mod parts;
mod positions;
mod problems;
mod server;
mod snapshot;
mod transport;
mod workspace;

use std::sync::mpsc;
use std::thread;

use lsp_server::Message;
use oxyc_support::failure::{Failure, Outcome};

use guard::guarded;
use server::{Event, Server, TargetFor};

pub fn serve(target_for: TargetFor) -> Outcome {
    let (events, inbox) = mpsc::channel();
    let (jobs, queue) = mpsc::channel::<server::Job>();
    let reader = events.clone();
    thread::spawn(move || {
        transport::read_messages(|message| drop(reader.send(Event::Message(message))));
        drop(reader.send(Event::Closed));
    });
    let advise = move || {
        queue.into_iter().filter_map(|job| guarded(job).ok()).try_for_each(|done| events.send(done).ok())
    };
    oxyc_ir::stack::thread().spawn(advise).map_err(Failure::io("start", "a thread"))?;

    let mut server = Server::new(jobs, target_for);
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
