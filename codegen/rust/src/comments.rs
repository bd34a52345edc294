//! Which statement each of a unit's comments goes before.

use std::collections::{BTreeSet, HashMap};

use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Unit, visit};

use oxyc_passes::structure::label_of;

#[derive(Default)]
pub struct Comments {
    /// Before the unit's first line.
    pub above: Vec<String>,
    /// Among the declarations.
    pub opening: Vec<String>,
    /// After the last statement.
    pub closing: Vec<String>,
    before: HashMap<Span, Vec<String>>,
}

impl Comments {
    pub fn new(unit: &Unit, sources: &Sources) -> Comments {
        let mut statements = BTreeSet::new();
        visit::stmts(&unit.body, &mut |stmt| {
            if stmt.span != Span::default() && stmt.span != unit.span && label_of(stmt).is_none() {
                statements.insert(stmt.span);
            }
        });
        let first =
            statements.iter().find(|span| span.file == unit.span.file && span.start >= unit.span.start);
        let declared = unit.vars.values().map(|var| var.span).filter(|span| span.file == unit.span.file);
        let last_declared = declared.filter(|span| first.is_none_or(|first| span < first)).max();

        let mut comments = Comments::default();
        for (span, text) in &with_directives(unit, sources) {
            let in_file = |other: &&Span| other.file == span.file;
            let line = |span: Span| sources.line_column(span).0;
            let on_its_line = statements.range(..span).next_back().filter(in_file).filter(|other| {
                line(Span { start: other.end, ..**other }) >= line(*span) && other.end <= span.end
            });
            let list = match on_its_line.or(statements.range(span..).next().filter(in_file)) {
                _ if span.file == unit.span.file && span.start < unit.span.start => &mut comments.above,
                _ if span.file == unit.span.file && Some(*span) < last_declared => &mut comments.opening,
                Some(statement) => comments.before.entry(*statement).or_default(),
                None if span.file == unit.span.file => &mut comments.closing,
                None => &mut comments.opening,
            };
            list.push(text.clone());
        }
        comments
    }

    /// The comments of the statement with this span, the first time that it is asked for.
    pub fn take(&mut self, span: Span) -> Vec<String> {
        self.before.remove(&span).unwrap_or_default()
    }
}

/// How a directive starts among the comments.
const DIRECTIVE: &str = "c$ ";

/// The unit's comments and the lines of its directives, in order.
fn with_directives(unit: &Unit, sources: &Sources) -> Vec<(Span, String)> {
    let (file, mut start, mut all) = (unit.span.file, unit.span.start, unit.comments.clone());
    let comments: BTreeSet<u32> =
        all.iter().filter(|(span, _)| span.file == file).map(|(span, _)| span.start).collect();
    let text = sources.text(file).get(start as usize..unit.span.end as usize).unwrap_or_default();
    for line in text.split_inclusive('\n') {
        let end = start + line.len() as u32;
        // Free form may indent a directive.
        let line = Some(line.trim_start()).filter(|text| text.starts_with('!')).unwrap_or(line);
        if let [b'c' | b'C' | b'*' | b'!', b'$', ..] = line.as_bytes()
            && comments.range(start..end).next().is_none()
        {
            let words = line[2..].trim_start_matches("oxy").trim();
            let span = Span { file, start, end: start + 2 };
            let place = all.iter().position(|(other, _)| other.file == file && other.start > start);
            all.insert(place.unwrap_or(all.len()), (span, format!("{DIRECTIVE}{words}")));
        }
        start = end;
    }
    all
}

/// The lines without the indentation that they share.
pub fn dedent(lines: &[String]) -> impl Iterator<Item = &str> {
    let indent = |line: &String| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = lines
        .iter()
        .filter(|line| !line.trim().is_empty() && !line.starts_with(DIRECTIVE))
        .map(indent)
        .min()
        .unwrap_or(0);
    lines.iter().map(move |line| &line[shared.min(indent(line))..])
}
