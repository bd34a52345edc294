//! Numbers the source lines that events are charged to.

use std::collections::{HashMap, HashSet};

use oxyc_frontend::source::{FileId, Sources, Span};

pub struct Sites<'a> {
    sources: &'a Sources,
    /// Each name that lines come from, and the file that holds them, which may be preprocessed.
    files: Vec<(&'a str, FileId)>,
    file_numbers: HashMap<&'a str, usize>,
    /// The file and line of sites 1 and up.
    lines: Vec<(usize, usize)>,
    numbers: HashMap<(usize, usize), usize>,
    with_io: HashSet<usize>,
}

impl<'a> Sites<'a> {
    pub fn new(sources: &'a Sources) -> Sites<'a> {
        Sites {
            sources,
            files: Vec::new(),
            file_numbers: HashMap::new(),
            lines: Vec::new(),
            numbers: HashMap::new(),
            with_io: HashSet::new(),
        }
    }

    /// Site 0 stands for code of no source line.
    pub fn of(&mut self, span: Span) -> usize {
        if span == Span::default() {
            return 0;
        }
        let name = self.sources.origin(span);
        let file = *self.file_numbers.entry(name).or_insert_with(|| {
            self.files.push((name, span.file));
            self.files.len() - 1
        });
        let place = (file, self.sources.line_column(span).0);
        *self.numbers.entry(place).or_insert_with(|| {
            self.lines.push(place);
            self.lines.len()
        })
    }

    pub fn note_io(&mut self, span: Span) {
        let site = self.of(span);
        self.with_io.insert(site);
    }

    pub fn records(&self, with_source: bool) -> Vec<String> {
        let mut records = Vec::new();
        for &(name, file) in &self.files {
            records.push(format!("file {name}"));
            if with_source {
                records.extend(self.text_of(name, file).iter().map(|line| format!("text {line}")));
            }
        }
        for (site, (file, line)) in (1..).zip(&self.lines) {
            records
                .push(format!("site {file} {line}{}", if self.with_io.contains(&site) { " io" } else { "" }));
        }
        records
    }

    /// The lines that a file holds of the source with this name, in their original places.
    fn text_of(&self, name: &str, file: FileId) -> Vec<&'a str> {
        let text = self.sources.text(file);
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let span = Span { file, start, end: start };
            start += line.len() as u32;
            // A `#line` may claim any number.
            let number = self.sources.line_column(span).0;
            if self.sources.origin(span) == name
                && !line.starts_with('#')
                && (1..=text.len()).contains(&number)
            {
                lines.resize(lines.len().max(number), "");
                lines[number - 1] = line.trim_end();
            }
        }
        lines
    }
}
