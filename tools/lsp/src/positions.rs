//! Between byte offsets and the protocol's positions, which count UTF-16 units along a line.

use lsp_types::{Position, Range};
use oxyc_ir::source::Span;

/// The start of each line of a text. A line ends in LF, CRLF or CR.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Lines {
        let ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
        Lines(std::iter::once(0).chain(ends.map(|(at, _)| at + 1)).collect())
    }

    pub fn position(&self, text: &str, offset: usize) -> Position {
        let offset = text.floor_char_boundary(offset);
        let line = self.0.partition_point(|&start| start <= offset) - 1;
        Position::new(line as u32, text[self.0[line]..offset].encode_utf16().count() as u32)
    }

    pub fn range(&self, text: &str, span: Span) -> Range {
        Range::new(self.position(text, span.start as usize), self.position(text, span.end as usize))
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, text: &str, position: Position) -> usize {
        let Some(&start) = self.0.get(position.line as usize) else { return text.len() };
        let mut units = 0;
        let within = text[start..].chars().take_while(|&c| {
            units += c.len_utf16();
            c != '\n' && c != '\r' && units <= position.character as usize
        });
        start + within.map(char::len_utf8).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_every_kind_of_line_end() {
        let text = "c é\r\n\ts = '😀' // t\rx\n";
        let lines = Lines::of(text);
        let t = text.find('t').unwrap();
        assert_eq!(lines.position(text, t), Position::new(1, 13));
        assert_eq!(lines.offset(text, Position::new(1, 13)), t);
        assert_eq!(lines.position(text, t + 2), Position::new(2, 0));
        assert_eq!(lines.offset(text, Position::new(0, 99)), 4);
        assert_eq!(lines.offset(text, Position::new(9, 0)), text.len());
    }
}
