//! Strings of either kind as the bytes of a record.

use std::borrow::Cow;

use super::item::Class;
use super::specifiers::Encoding;
use crate::interface::ucs4;

/// What a character becomes where one byte must hold it.
fn byte(code: u32) -> u8 {
    u8::try_from(code).unwrap_or(b'?')
}

impl Encoding {
    /// The text for a string. One of kind 1 is written as it is.
    pub fn encode(self, class: Class, string: &[u8]) -> Cow<'_, [u8]> {
        let codes = || ucs4::codes(string).into_iter();
        match self {
            _ if class != Class::Ucs4 => string.into(),
            Encoding::Default => codes().map(byte).collect(),
            Encoding::Utf8 => codes()
                .map(|code| char::from_u32(code).unwrap_or('?'))
                .collect::<String>()
                .into_bytes()
                .into(),
        }
    }

    /// The characters of some text, each with its number of bytes. A byte that is not UTF-8 stands for itself.
    pub fn decode(self, text: &[u8]) -> Vec<(u32, usize)> {
        let single = |&byte: &u8| (u32::from(byte), 1);
        if self == Encoding::Default {
            return text.iter().map(single).collect();
        }
        let chunks = text.utf8_chunks().flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .map(|own| (own.into(), own.len_utf8()))
                .chain(chunk.invalid().iter().map(single))
        });
        chunks.collect()
    }

    /// Gives a string the characters of some text. With `from_end`, it takes the last ones if there are too many.
    pub fn assign(self, class: Class, target: &mut [u8], text: &[u8], from_end: bool) {
        let room = target.len() / class.character_bytes();
        let skipped = |count: usize| if from_end { count.saturating_sub(room) } else { 0 };
        if self == Encoding::Default && class != Class::Ucs4 {
            return crate::text::text_assign(target, &text[skipped(text.len())..]);
        }
        let characters = self.decode(text);
        let codes = characters[skipped(characters.len())..].iter().map(|each| each.0);
        match class {
            Class::Ucs4 => ucs4::assign(target, codes),
            _ => crate::text::text_assign(target, &codes.map(byte).collect::<Vec<_>>()),
        }
    }
}
