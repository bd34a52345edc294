//! Numbers the source lines that events are charged to.

use std::collections::{HashMap, HashSet};

use oxyc_ir::source::{Original, Sources, Span};

/// A name that lines come from. Objects from different folders may give one name to different files.
type File<'a> = (&'a str, Option<&'a Original>);

pub struct Sites<'a> {
    sources: &'a Sources,
    files: Vec<File<'a>>,
    file_numbers: HashMap<File<'a>, usize>,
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
        let file = (self.sources.origin(span), self.sources.original(span));
        let file = *self.file_numbers.entry(file).or_insert_with(|| {
            self.files.push(file);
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

    pub fn records(&self, locates_source: bool) -> Vec<String> {
        let mut records = Vec::new();
        for (name, original) in &self.files {
            records.push(format!("file {name}"));
            if let Some(Original { folder, checksum, .. }) = original.filter(|_| locates_source) {
                records.push(format!("disk {checksum} {folder}"));
            }
        }
        for (site, (file, line)) in (1..).zip(&self.lines) {
            records
                .push(format!("site {file} {line}{}", if self.with_io.contains(&site) { " io" } else { "" }));
        }
        records
    }
}
