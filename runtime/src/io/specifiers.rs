//! The specifiers of a statement, and the words that they may hold.

use super::error::{Code, Result};
use crate::text::trim;

/// A specifier whose value is one of a few words.
pub trait Choice: Copy + 'static {
    const KEYWORD: &str;
    /// In the order of the variants.
    const ALL: &[(Self, &str)];
    fn word(self) -> &'static str;
}

macro_rules! choices {
    ($($name:ident $keyword:literal { $($variant:ident $word:literal),* })*) => {$(
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum $name { #[default] $($variant),* }

        impl Choice for $name {
            const KEYWORD: &str = $keyword;
            const ALL: &[(Self, &str)] = &[$((Self::$variant, $word)),*];
            fn word(self) -> &'static str {
                Self::ALL[self as usize].1
            }
        }
    )*};
}

// The first word of each is its default.
choices! {
    Access "access" { Sequential "SEQUENTIAL", Direct "DIRECT", Stream "STREAM", Append "APPEND" }
    Action "action" { ReadWrite "READWRITE", Read "READ", Write "WRITE" }
    Advance "advance" { Yes "YES", No "NO" }
    Asynchronous "asynchronous" { No "NO", Yes "YES" }
    Blank "blank" { Null "NULL", Zero "ZERO" }
    Convert "convert" { Little "LITTLE_ENDIAN", Native "NATIVE", Big "BIG_ENDIAN", Swap "SWAP" }
    Decimal "decimal" { Point "POINT", Comma "COMMA" }
    Delim "delim" { None "NONE", Apostrophe "APOSTROPHE", Quote "QUOTE" }
    Disposal "status" { Keep "KEEP", Delete "DELETE" }
    Encoding "encoding" { Default "DEFAULT", Utf8 "UTF-8" }
    Form "form" { Formatted "FORMATTED", Unformatted "UNFORMATTED" }
    Pad "pad" { Yes "YES", No "NO" }
    Position "position" { AsIs "ASIS", Rewind "REWIND", Append "APPEND" }
    Round "round" {
        Processor "PROCESSOR_DEFINED", Up "UP", Down "DOWN", Zero "ZERO", Nearest "NEAREST", Compatible "COMPATIBLE"
    }
    Sign "sign" { Processor "PROCESSOR_DEFINED", Plus "PLUS", Suppress "SUPPRESS" }
    Status "status" { Unknown "UNKNOWN", Old "OLD", New "NEW", Replace "REPLACE", Scratch "SCRATCH" }
}

#[derive(Default)]
pub struct Specifiers {
    texts: Vec<(Vec<u8>, Vec<u8>)>,
    pub rec: Option<i64>,
    pub recl: Option<i64>,
    pub pos: Option<i64>,
}

impl Specifiers {
    pub fn set_text(&mut self, keyword: &[u8], value: &[u8]) {
        self.texts.push((keyword.to_vec(), trim(value).to_vec()));
    }

    pub fn set_number(&mut self, keyword: &[u8], value: i64) {
        *match keyword {
            b"rec" => &mut self.rec,
            b"recl" => &mut self.recl,
            _ => &mut self.pos,
        } = Some(value);
    }

    pub fn text(&self, keyword: &str) -> Option<&[u8]> {
        self.texts.iter().find(|(given, _)| given == keyword.as_bytes()).map(|(_, value)| &value[..])
    }

    /// `statement` is its name, for the message.
    pub fn choice<C: Choice>(&self, statement: &str) -> Result<Option<C>> {
        let Some(value) = self.text(C::KEYWORD) else { return Ok(None) };
        match C::ALL.iter().find(|(_, word)| word.as_bytes().eq_ignore_ascii_case(value)) {
            Some(&(choice, _)) => Ok(Some(choice)),
            None => Code::BadOption
                .fail(format!("Bad {} parameter in {statement} statement", C::KEYWORD.to_uppercase())),
        }
    }
}
