//! Follows a unit's statements to find its [`UnitLayout`].

use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::{FileId, Sources, Span};

use super::ast::{Directive, Ending, StatementKind};

#[derive(Default)]
pub struct Tracker {
    pub layout: UnitLayout,
    /// The last statement or directive, once there has been one.
    last: Option<Span>,
    last_declaration: Span,
    /// The declarations whose line has not yet ended.
    open_declarations: Vec<Span>,
    /// The loops that are not yet ended, by their places in the layout.
    open_loops: Vec<usize>,
}

impl Tracker {
    /// `file` is the one that is being compiled. `in_block` says that a `BLOCK` is open, whose declarations are its own.
    pub fn note(
        &mut self,
        kind: &StatementKind,
        span: Span,
        in_block: bool,
        sources: &Sources,
        file: FileId,
    ) {
        let is_comment = matches!(kind, StatementKind::Comment(_));
        match (self.last, is_comment) {
            (None, true) => return,
            (None, false) => (self.layout.span, self.last_declaration) = (span, span),
            (Some(_), true) => {}
            (Some(_), false) => self.layout.span = self.layout.span.to(span),
        }
        self.last = if is_comment { self.last } else { Some(span) };
        self.note_line(kind, span, sources, file);
        if let StatementKind::Header(_)
        | StatementKind::Declaration(_)
        | StatementKind::End(Ending::Definition(_), _)
        | StatementKind::Directive(Directive::Data(..)) = kind
            && !in_block
        {
            (self.layout.after_declarations, self.last_declaration) = (None, span);
        } else if self.layout.after_declarations.is_none() && span.file == file {
            let start = span.start + 1 - sources.line_column(span).1 as u32;
            let before = &sources.bytes(file)[start as usize..span.start as usize];
            let is_trailing = is_comment && !before.trim_ascii().is_empty() && before.get(1) != Some(&b'$');
            if !is_trailing && (self.last_declaration.file != file || self.last_declaration.end <= start) {
                self.layout.after_declarations = Some(Span { file, start, end: start });
            }
        }
    }

    fn note_line(&mut self, kind: &StatementKind, span: Span, sources: &Sources, file: FileId) {
        let start = span.start + 1 - sources.line_column(span).1 as u32;
        if span.file == file && self.open_declarations.last().is_some_and(|last| last.end <= start) {
            let line = Span { file, start, end: start };
            self.layout
                .declarations
                .extend(self.open_declarations.drain(..).map(|declaration| (declaration, line)));
        }
        match kind {
            StatementKind::Declaration(_) if span.file == file => self.open_declarations.push(span),
            StatementKind::Comment(_) => {}
            _ => self.open_declarations.clear(),
        }
    }

    pub fn open_loop(&mut self, head: Span) {
        self.open_loops.push(self.layout.loops.len());
        self.layout.loops.push((head, head));
    }

    /// The innermost loop ends with the last statement.
    pub fn close_loop(&mut self) {
        if let Some((open, last)) = self.open_loops.pop().zip(self.last) {
            self.layout.loops[open].1 = self.layout.loops[open].1.to(last);
        }
    }
}

#[cfg(test)]
mod tests {
    use oxyc_ir::source::Sources;

    #[test]
    fn a_layout_has_the_end_of_the_declarations_and_each_loop() {
        let text = "      real a(2) ! two\nc     work\n      do 10 i = 1, 2\n      do j = 1, 2\n      end do\n   10 a(i) = j\n      end\n";
        let mut sources = Sources::default();
        let file = sources.add("a.f".to_owned(), text.into());
        let layouts = crate::layouts(&mut sources, file, &Default::default(), &mut |_, _| None);
        let line = |offset: u32| text[..offset as usize].matches('\n').count() + 1;
        assert_eq!(layouts[0].after_declarations.map(|span| line(span.start)), Some(2));
        let loops: Vec<_> =
            layouts[0].loops.iter().map(|(head, all)| (line(head.start), line(all.end))).collect();
        assert_eq!(loops, [(3, 6), (4, 5)]);
    }
}
