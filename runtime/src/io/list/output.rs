//! List-directed and namelist output.

use crate::io::edit::{self, Modes, Shape};
use crate::io::environment;
use crate::io::error::Result;
use crate::io::item::{self, Class};
use crate::io::records::{Medium, Records};
use crate::io::specifiers::Delim;

fn integer_width(bytes: usize) -> usize {
    match bytes {
        1 => 4,
        2 => 6,
        4 => 11,
        _ => 20,
    }
}

fn complex_width(bytes: usize) -> usize {
    2 * edit::natural_shape(bytes / 2).width + 3
}

fn write_real(records: &mut Records, value: &[u8], modes: Modes) -> Result<()> {
    let shape = edit::natural_shape(value.len());
    edit::write_general(records, value, shape, shape.digits - 1, Modes { scale: 1, ..modes })
}

/// A real with no blanks around it, as it stands in a complex value. It has one more digit after the point.
fn tight_real(value: &[u8], modes: Modes) -> Result<Vec<u8>> {
    let shape = Shape { width: 0, ..edit::natural_shape(value.len()) };
    let mut scratch = Records::new(Medium::Internal(crate::io::records::Internal {
        length: 64,
        count: 1,
        ..Default::default()
    }));
    edit::write_general(&mut scratch, value, shape, shape.digits, Modes { scale: 1, ..modes })?;
    Ok(scratch.text)
}

fn complex(value: &[u8], modes: Modes) -> Result<Vec<u8>> {
    let (real, imaginary) = value.split_at(value.len() / 2);
    Ok([&b"("[..], &tight_real(real, modes)?, &[modes.separator()], &tight_real(imaginary, modes)?, b")"]
        .concat())
}

fn logical(value: &[u8]) -> &'static [u8] {
    if item::unsigned(value) != 0 { b"T" } else { b"F" }
}

fn write_text(records: &mut Records, value: &[u8], delim: Delim) -> Result<()> {
    let quote = match delim {
        Delim::None => return records.put(value),
        Delim::Apostrophe => b'\'',
        Delim::Quote => b'"',
    };
    let inside = value.iter().flat_map(|&byte| std::iter::repeat_n(byte, 1 + usize::from(byte == quote)));
    records.put(&[quote].into_iter().chain(inside).chain([quote]).collect::<Vec<u8>>())
}

pub struct Writer {
    pub modes: Modes,
    delim: Delim,
    /// Strings with no quotes are not set apart from one another.
    after_bare_text: bool,
    /// What goes before the next item.
    separator: &'static [u8],
}

impl Writer {
    pub fn new(delim: Option<Delim>, modes: Modes) -> Writer {
        Writer { modes, delim: delim.unwrap_or_default(), after_bare_text: false, separator: b" " }
    }

    /// Writes what comes before an item.
    pub fn separate(&mut self, records: &mut Records, bare_text: bool) -> Result<()> {
        if !(std::mem::replace(&mut self.after_bare_text, bare_text) && bare_text) {
            records.put(std::mem::replace(&mut self.separator, &environment::get().list_separator))?;
        }
        Ok(())
    }

    pub fn write(&mut self, records: &mut Records, class: Class, value: &[u8]) -> Result<()> {
        self.separate(records, class.is_string() && self.delim == Delim::None)?;
        match class {
            Class::Integer => edit::write_integer(
                records,
                item::integer(value),
                integer_width(value.len()),
                1,
                self.modes.plus,
            ),
            Class::Real | Class::Extended => write_real(records, value, self.modes),
            Class::Complex | Class::ExtendedComplex => {
                records.put_right(&complex(value, self.modes)?, complex_width(value.len()))
            }
            Class::Logical => records.put(logical(value)),
            Class::Character | Class::Ucs4 => {
                write_text(records, &records.encoding.encode(class, value), self.delim)
            }
        }
    }
}

const PLACES_ON_A_LINE: usize = 6;

pub struct NamelistWriter {
    modes: Modes,
    delim: Delim,
}

impl NamelistWriter {
    pub fn new(
        records: &mut Records,
        group: &[u8],
        delim: Option<Delim>,
        modes: Modes,
    ) -> Result<NamelistWriter> {
        records.put(&[b"&", &group.to_ascii_uppercase()[..]].concat())?;
        Ok(NamelistWriter { modes, delim: delim.unwrap_or(Delim::Quote) })
    }

    /// An internal file of one record takes the whole group.
    fn new_line(records: &mut Records) -> Result<()> {
        match &records.medium {
            Medium::Internal(file) if file.count == 1 => records.put(b" ")?,
            _ => records.write()?,
        }
        records.put(b" ")
    }

    /// Writes a variable, whose elements have `size` bytes each.
    pub fn write(
        &self,
        records: &mut Records,
        name: &[u8],
        class: Class,
        size: usize,
        data: &[u8],
    ) -> Result<()> {
        NamelistWriter::new_line(records)?;
        records.put(&[&name.to_ascii_uppercase()[..], b"="].concat())?;
        let mut elements = data.chunks(size.max(1)).map(|element| item::packed(class, element)).peekable();
        let class = class.packed();
        // The name takes one of a line's places, and a complex value two.
        let mut places_taken = 1;
        while let Some(value) = elements.next() {
            let repeats = 1 + std::iter::from_fn(|| elements.next_if_eq(&value)).count();
            let value = &*value;
            if repeats > 1 {
                records.put(format!(" {repeats}*").as_bytes())?;
            }
            let mut left_justify = |text: &[u8], width: usize| {
                records.field(width.max(text.len())).map(|field| field[..text.len()].copy_from_slice(text))
            };
            match class {
                Class::Integer => {
                    let value = item::integer(value);
                    let digits = if self.modes.plus { format!("{value:+}") } else { value.to_string() };
                    left_justify(digits.as_bytes(), integer_width(size))
                }
                Class::Real if repeats > 1 => {
                    let start = records.at;
                    write_real(records, value, self.modes).map(|()| {
                        let field = &mut records.text[start..];
                        field.rotate_left(field.len() - field.trim_ascii_start().len());
                    })
                }
                Class::Real | Class::Extended => write_real(records, value, self.modes),
                Class::Complex | Class::ExtendedComplex => records.put(&complex(value, self.modes)?),
                Class::Logical => records.put(logical(value)),
                Class::Character | Class::Ucs4 => {
                    write_text(records, &records.encoding.encode(class, value), self.delim)
                }
            }?;
            let is_bare = self.delim == Delim::None;
            if !class.is_string() || !is_bare {
                records.put(&[self.modes.separator()])?;
            }
            places_taken += if class == Class::Complex { 2 } else { 1 };
            if places_taken >= PLACES_ON_A_LINE {
                places_taken = 0;
                if is_bare {
                    records.put(&[self.modes.separator()])?;
                }
                NamelistWriter::new_line(records)?;
            }
        }
        Ok(())
    }

    pub fn finish(&self, records: &mut Records) -> Result<()> {
        NamelistWriter::new_line(records)?;
        records.put(b"/")?;
        records.finish_writing(true)
    }
}
