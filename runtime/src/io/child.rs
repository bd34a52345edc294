//! Child statements: those by which a procedure of the program transfers one item of another statement, its parent.
//!
//! A child borrows its parent's transfer. It goes on in the same record, and does not end that.

use super::edit::Modes;
use super::error::{Code, Result};
use super::format::Request;
use super::formatted::Formatted;
use super::list;
use super::records::{Internal, Medium, Records};
use super::specifiers::{Decimal, Specifiers};
use super::transfer::{Style, Transfer};
use super::unit::Connection;

/// Readies a parent for an item that a procedure transfers.
pub fn request(parent: &mut Transfer) -> Result<Request> {
    let listed = |()| (b"LISTDIRECTED".to_vec(), Vec::new());
    match parent {
        Transfer::Formatted(records, format) => format.request(records),
        Transfer::ListOut(records, list) => list.separate(records, false).map(listed),
        Transfer::ListIn(records, list) => list.pass_over(records).map(listed),
        _ => Ok(Request::default()),
    }
}

/// A child's transfer. It takes the parent's records, or if that is unformatted all of it.
pub fn start(
    parent: &mut Option<Transfer>,
    reading: bool,
    style: Style,
    given: &Specifiers,
) -> Result<Transfer> {
    let conflict = || Code::OptionConflict.error("Child data transfer conflicts with its parent");
    let suits = |parent: &mut Transfer| {
        let is_reading = match &*parent {
            Transfer::Formatted(_, format) => format.reading,
            own => matches!(own, Transfer::ListIn(..) | Transfer::UnformattedIn(_)),
        };
        is_reading == reading && parent.records().is_none() == matches!(style, Style::Unformatted)
    };
    if !parent.as_mut().is_some_and(suits) {
        return Err(conflict());
    }
    let mut connection = Connection::default();
    let inherited = match &parent {
        Some(Transfer::Formatted(_, format)) => format.modes,
        Some(Transfer::ListIn(_, reader)) => reader.modes,
        Some(Transfer::ListOut(_, writer)) => writer.modes,
        _ => Modes::of(&connection),
    };
    connection.decimal = if inherited.decimal_comma { Decimal::Comma } else { Decimal::Point };
    connection.change(given, "data transfer")?;
    let (delim, modes) = (connection.delim, Modes::of(&connection));
    let Some(own) = parent.as_mut().and_then(Transfer::records) else {
        return parent.take().ok_or_else(conflict);
    };
    let mut records = || std::mem::replace(own, Records::new(Medium::Internal(Internal::default())));
    Ok(match style {
        Style::Format(format) => {
            let (mut format, records) = (Formatted::new(format?, reading, modes, false, !reading), records());
            format.margin = records.at;
            Transfer::Formatted(records, format)
        }
        Style::List if reading => Transfer::ListIn(records(), list::Reader::new(modes)),
        Style::List => Transfer::ListOut(records(), list::Writer::new(delim, modes)),
        _ => return Err(conflict()),
    })
}

pub fn finish(child: &mut Transfer) -> Result<()> {
    if let Transfer::Formatted(records, format) = child { format.stop(records) } else { Ok(()) }
}

/// The parent's transfer, whole again.
pub fn restore(parent: Option<Transfer>, mut child: Option<Transfer>) -> Option<Transfer> {
    let Some(mut parent) = parent else { return child };
    if let Some((own, taken)) = parent.records().zip(child.as_mut().and_then(Transfer::records)) {
        std::mem::swap(own, taken);
    }
    Some(parent)
}
