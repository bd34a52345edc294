//! Running a format over a list of items.

use std::rc::Rc;

use super::edit::{self, Modes};
use super::error::{Code, Error, Result};
use super::format::{Edit, Format, Request, Step};
use super::item::{self, Class};
use super::records::Records;

pub struct Formatted {
    format: Rc<Format>,
    pub reading: bool,
    /// The next step.
    index: usize,
    /// How often that step has been used.
    used: usize,
    /// The groups that it is in: the first step of each, and the passes still to come.
    groups: Vec<(usize, usize)>,
    items: usize,
    pub modes: Modes,
    /// Whether a short record is an error, rather than padded with blanks.
    strict: bool,
    /// Whether the record was shorter than a non-advancing `READ` asked for.
    pub ran_out: bool,
    /// Why there is no first record. As in gfortran, a first item that does not suit its descriptor is reported before that.
    pub unread: Option<Error>,
    advance: bool,
    dollar: bool,
    /// Where column 1 is. A child statement starts in the middle of a record.
    pub margin: usize,
    /// The characters read or skipped so far, without padding and the commas that end fields.
    pub size: usize,
}

impl Formatted {
    pub fn new(format: Rc<Format>, reading: bool, modes: Modes, strict: bool, advance: bool) -> Formatted {
        let groups = Vec::new();
        Formatted {
            format,
            reading,
            index: 0,
            used: 0,
            groups,
            items: 0,
            modes,
            strict,
            ran_out: false,
            unread: None,
            advance,
            dollar: false,
            margin: 0,
            size: 0,
        }
    }

    /// Runs up to the next data descriptor and takes it. With no item `waiting` it stops short.
    fn next_edit(&mut self, records: &mut Records, waiting: bool) -> Result<Option<Edit>> {
        let format = &*self.format;
        let (mut reverted, mut looped) = (false, false);
        let exhausted = || Code::Format.fail("Insufficient data descriptors in format after reversion");
        loop {
            let Some(step) = format.steps.get(self.index) else {
                if !waiting {
                    return Ok(None);
                }
                if std::mem::replace(&mut reverted, true) {
                    return exhausted();
                }
                self.check_record()?;
                if self.reading { records.read() } else { records.write() }?;
                (self.index, self.margin) = (format.reversion, 0);
                continue;
            };
            match *step {
                Step::Data(..) | Step::Colon if !waiting => return Ok(None),
                Step::Data(repeat, edit) => {
                    self.used += 1;
                    if self.used == repeat {
                        (self.index, self.used) = (self.index + 1, 0);
                    }
                    self.items += 1;
                    return Ok(Some(edit));
                }
                Step::Open(repeat) => self.groups.push((self.index, repeat - 1)),
                Step::Close => match self.groups.last_mut() {
                    Some((start, left)) if *left > 0 => {
                        let unlimited = *left > i32::MAX as usize;
                        if unlimited && std::mem::replace(&mut looped, true) {
                            return exhausted();
                        }
                        (self.index, *left) = (*start, *left - 1);
                    }
                    _ => _ = self.groups.pop(),
                },
                Step::Literal(_) if self.reading => {
                    return Code::Format.fail("Constant string in input format");
                }
                Step::Literal(ref text) => records.put(text)?,
                Step::Right(count) => {
                    self.size += count.min(records.ahead().len());
                    records.at += count;
                }
                Step::Left(count) => records.at = records.at.saturating_sub(count),
                Step::Column(column) => {
                    self.size +=
                        (self.margin + column - 1).saturating_sub(records.at).min(records.ahead().len());
                    records.at = self.margin + column - 1;
                }
                Step::Slash(count) => {
                    self.check_record()?;
                    self.margin = 0;
                    (0..count)
                        .try_for_each(|_| if self.reading { records.read() } else { records.write() })?
                }
                Step::Colon => {}
                Step::Dollar => self.dollar = true,
                Step::Scale(scale) => self.modes.scale = scale,
                Step::Plus(plus) => self.modes.plus = plus,
                Step::BlankIsZero(zero) => self.modes.blank_is_zero = zero,
                Step::DecimalComma(comma) => self.modes.decimal_comma = comma,
                Step::Round(rounding) => self.modes.rounding = rounding,
            }
            self.index += 1;
        }
    }

    /// The descriptor for an item that is not complex, with `G` replaced unless the item is real.
    fn edit_for(&mut self, records: &mut Records, class: Class) -> Result<Edit> {
        let edit = self.next_edit(records, true)?.expect("a descriptor is found for a waiting item");
        let expected = match (edit, class) {
            (Edit::General { width, .. }, Class::Integer) => {
                return Ok(Edit::Integer { radix: 10, width, least: 1 });
            }
            (Edit::General { width, .. }, Class::Logical) => return Ok(Edit::Logical { width }),
            (Edit::General { width, .. }, Class::Character | Class::Ucs4) => {
                return Ok(Edit::Text { width: (width > 0).then_some(width) });
            }
            (Edit::Defined(_), _) => {
                let number = self.items;
                return Code::Format.fail(format!(
                    "Missing DTIO procedure or intrinsic type passed for item {number} in formatted transfer"
                ));
            }
            (Edit::Integer { radix: 10, .. }, _) => Class::Integer,
            (Edit::Real { .. }, _) => Class::Real,
            _ => class,
        };
        if expected != class {
            let (expected, number, got) = (expected.name(), self.items, class.name());
            return Code::Format
                .fail(format!("Expected {expected} for item {number} in formatted transfer, got {got}"));
        }
        Ok(edit)
    }

    /// The descriptor for an item that a procedure transfers.
    pub fn request(&mut self, records: &mut Records) -> Result<Request> {
        match self.next_edit(records, true)? {
            Some(Edit::Defined(index)) => self.check_record().map(|()| self.format.defined[index].clone()),
            _ => Code::Format.fail(format!("Expected DT for item {} in formatted transfer", self.items)),
        }
    }

    /// Runs the steps that follow the last item.
    pub fn stop(&mut self, records: &mut Records) -> Result<()> {
        self.check_record()?;
        self.next_edit(records, false).map(drop)
    }

    #[inline]
    fn check_record(&self) -> Result<()> {
        self.unread.as_ref().map_or(Ok(()), |error| Err(error.clone()))
    }

    pub fn write(&mut self, records: &mut Records, class: Class, value: &[u8]) -> Result<()> {
        if class == Class::Complex {
            return value.chunks(value.len() / 2).try_for_each(|part| self.write(records, Class::Real, part));
        }
        match self.edit_for(records, class)? {
            Edit::Integer { radix: 10, width, least } => {
                edit::write_integer(records, item::integer(value), width, least, self.modes.plus)
            }
            Edit::Integer { radix, width, least } => edit::write_bits(records, value, radix, width, least),
            Edit::Real { style, width, digits, exponent } => {
                edit::write_real(records, value, style, edit::Shape { width, digits, exponent }, self.modes)
            }
            Edit::General { digits: None, .. } | Edit::General { width: 0, digits: Some(0), .. } => {
                edit::write_shortest(records, value, self.modes)
            }
            Edit::General { width, digits: Some(digits), exponent } => edit::write_general(
                records,
                value,
                edit::Shape { width, digits, exponent },
                digits,
                self.modes,
            ),
            Edit::Logical { width } => {
                records.put_right(if item::unsigned(value) != 0 { b"T" } else { b"F" }, width)
            }
            Edit::Defined(_) => unreachable!("it suits no such item"),
            Edit::Text { width } if class == Class::Ucs4 => {
                let count = width.unwrap_or(value.len() / 4);
                let shown = &value[..value.len().min(4 * count)];
                records.field(count - shown.len() / 4)?;
                records.put(&records.encoding.encode(class, shown))
            }
            Edit::Text { width: None } => records.put(value),
            Edit::Text { width: Some(width) } => records.put_right(&value[..width.min(value.len())], width),
        }
    }

    pub fn read(&mut self, records: &mut Records, class: Class, target: &mut [u8]) -> Result<()> {
        if class == Class::Complex {
            return target
                .chunks_mut(target.len() / 2)
                .try_for_each(|part| self.read(records, Class::Real, part));
        }
        let edit = self.edit_for(records, class)?;
        self.check_record()?;
        let width = match edit {
            Edit::Defined(_) => unreachable!("it suits no such item"),
            Edit::Text { width } => {
                records.bytes_for(width.unwrap_or(target.len() / class.character_bytes()))
            }
            Edit::Integer { width, .. }
            | Edit::Real { width, .. }
            | Edit::General { width, .. }
            | Edit::Logical { width } => {
                if width == 0 {
                    return Code::Format.fail("Positive width required in format");
                }
                width
            }
        };
        let mut field = records.field_ahead(width);
        let mut taken = width;
        let separator = self.modes.separator();
        match field.iter().position(|&byte| byte == separator) {
            Some(end) if !matches!(edit, Edit::Text { .. }) => (field, taken) = (&field[..end], end + 1),
            _ if field.len() < width && self.strict => return Err(Error::end_of_record()),
            _ => self.ran_out |= field.len() < width,
        }
        match edit {
            Edit::Integer { radix, .. } => edit::read_integer(field, radix, self.modes, target)?,
            Edit::Real { digits, .. } | Edit::General { digits: Some(digits), .. } => {
                edit::read_real(field, digits, self.modes, target)?
            }
            Edit::General { digits: None, .. } => edit::read_real(field, 0, self.modes, target)?,
            Edit::Logical { .. } => edit::read_logical(field, target)?,
            // gfortran takes the last characters that the record has, where the standard pads it first.
            _ => records.encoding.assign(class, target, field, true),
        }
        self.size += field.len();
        records.at += taken;
        if self.ran_out && !self.advance { Err(records.run_out()) } else { Ok(()) }
    }

    pub fn finish(&mut self, records: &mut Records) -> Result<()> {
        self.stop(records)?;
        if !self.reading {
            return records.finish_writing(self.advance && !self.dollar);
        }
        if !self.advance {
            records.keep_unread();
        }
        Ok(())
    }
}
