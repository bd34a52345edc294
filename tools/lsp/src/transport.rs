//! Messages on standard input and output.

use std::io::{self, ErrorKind};

use lsp_server::{ErrorCode, Message};
use serde_json::json;

pub fn send(message: impl Into<Message>) {
    // If the client has gone, the reader meets the end of its input and ends the server.
    let _ = message.into().write(&mut io::stdout().lock());
}

/// Hands on each message, until the input ends.
pub fn read_messages(mut take: impl FnMut(Message)) {
    let mut input = io::stdin().lock();
    loop {
        match read_frame(&mut input).map(|frame| frame.map(|body| serde_json::from_slice(&body))) {
            Ok(Some(Ok(message))) => take(message),
            Ok(Some(Err(error))) => refuse(&error.to_string()),
            Err(error) if error.kind() == ErrorKind::InvalidData => refuse(&error.to_string()),
            Ok(None) | Err(_) => return,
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
