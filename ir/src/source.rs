//! Source files and positions in them.

use std::ops::Range;

use codespan_reporting::files::{self, Files};

use crate::PrimaryMap;

crate::id_type! {
    /// A source file, given or included.
    FileId
}

/// A range of bytes in one file. The default is the span of code that no source line stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this one to the end of a later one in the same file.
    pub fn to(self, last: Span) -> Span {
        if last.file == self.file { Span { end: last.end.max(self.end), ..self } } else { self }
    }
}

/// Every file of a compilation.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: PrimaryMap<FileId, File>,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    bytes: Vec<u8>,
    text: String,
    line_starts: Vec<usize>,
    markers: Vec<Marker>,
    /// The bytes as they were given, if their lines ended in a carriage return alone.
    given: Option<Vec<u8>>,
    originals: Vec<Original>,
    is_listing: bool,
}

/// A file on disk that lines came from, with what it takes to find it again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Original {
    pub name: String,
    /// The folder that the compiler ran in.
    pub folder: String,
    /// Of its contents. It is empty if they are not known.
    pub checksum: String,
}

/// The C preprocessor's `# 12 "file.F"`: where the lines from `index` on came from.
#[derive(Clone, Debug)]
struct Marker {
    index: usize,
    line: usize,
    name: String,
}

/// The line number and file name in a line that is a preprocessor's marker.
pub fn line_marker(line: &[u8]) -> Option<(usize, String)> {
    let rest = String::from_utf8_lossy(line.strip_prefix(b"#")?);
    let (number, rest) = rest.trim_start_matches("line").trim_start().split_once(' ')?;
    let (name, _flags) = rest.trim_start().strip_prefix('"')?.rsplit_once('"')?;
    Some((number.parse::<u32>().ok()? as usize, name.replace("\\\"", "\"").replace("\\\\", "\\")))
}

/// The byte that ends a text's lines. Classic Mac OS had a carriage return alone, and a later editor may have added
/// a line feed at the very end.
pub fn line_end(text: &[u8]) -> u8 {
    let has_returns = |text: &[u8]| text.contains(&b'\r') && !text.contains(&b'\n');
    if has_returns(text) || has_returns(text.trim_ascii_end()) { b'\r' } else { b'\n' }
}

impl Sources {
    pub fn add(&mut self, name: String, mut bytes: Vec<u8>) -> FileId {
        let given = (line_end(&bytes) == b'\r').then(|| bytes.clone());
        if given.is_some() {
            bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            text.extend(chunk.invalid().iter().map(|_| '?'));
        }
        let line_starts = files::line_starts(&text).collect();
        let markers = (bytes.split(|&byte| byte == b'\n').enumerate())
            .filter_map(|(index, line)| {
                line_marker(line).map(|(line, name)| Marker { index: index + 1, line, name })
            })
            .collect();
        let (originals, is_listing) = (Vec::new(), false);
        self.files.push(File { name, bytes, text, line_starts, markers, given, originals, is_listing })
    }

    /// Says where a file's lines came from, and whether its text is only a listing of them.
    pub fn trace_back(&mut self, file: FileId, originals: Vec<Original>, is_listing: bool) {
        let file = &mut self.files[file];
        (file.originals, file.is_listing) = (originals, is_listing);
    }

    /// The file that [`origin`](Self::origin) names.
    pub fn original(&self, span: Span) -> Option<&Original> {
        let name = self.origin(span);
        self.files[span.file].originals.iter().find(|original| original.name == name)
    }

    /// Every file that was read. Some may come twice.
    pub fn originals(&self) -> impl Iterator<Item = &Original> {
        self.files.values().flat_map(|file| &file.originals)
    }

    pub fn is_listing(&self, file: FileId) -> bool {
        self.files[file].is_listing
    }

    /// The bytes as they were given, with their own line ends.
    pub fn as_given(&self, file: FileId) -> &[u8] {
        self.files[file].given.as_deref().unwrap_or(self.bytes(file))
    }

    pub fn ids(&self) -> impl Iterator<Item = FileId> + use<> {
        self.files.keys()
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file].name
    }

    pub fn bytes(&self, file: FileId) -> &[u8] {
        &self.files[file].bytes
    }

    /// The bytes with `?` for each that is not UTF-8, so that spans index both alike.
    pub fn text(&self, file: FileId) -> &str {
        &self.files[file].text
    }

    /// Where a span starts, from 1. In preprocessed text, the line is that of the original file.
    pub fn line_column(&self, span: Span) -> (usize, usize) {
        let file = &self.files[span.file];
        let index = file.line_index(span.start as usize);
        (file.line_number(index), span.start as usize - file.line_starts[index] + 1)
    }

    /// The origin of a file's own lines, as against those that the preprocessor has included in it.
    pub fn own_origin(&self, file: FileId) -> &str {
        self.files[file]
            .markers
            .first()
            .filter(|marker| marker.index == 1)
            .map_or(self.name(file), |marker| &marker.name)
    }

    /// `file:line`, as run-time errors name a statement.
    pub fn location(&self, span: Span) -> String {
        format!("{}:{}", self.origin(span), self.line_column(span).0)
    }

    /// The name of the file that [`line_column`](Self::line_column) counts the lines of.
    pub fn origin(&self, span: Span) -> &str {
        let file = &self.files[span.file];
        file.marker(file.line_index(span.start as usize)).map_or(&file.name, |marker| &marker.name)
    }
}

impl File {
    fn line_index(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    fn marker(&self, index: usize) -> Option<&Marker> {
        self.markers[..self.markers.partition_point(|marker| marker.index <= index)].last()
    }

    fn line_number(&self, index: usize) -> usize {
        self.marker(index).map_or(index + 1, |marker| marker.line + index - marker.index)
    }
}

/// A file is told by its id and by the name that its line markers give to the part in question.
impl<'a> Files<'a> for Sources {
    type FileId = (FileId, &'a str);
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (_, origin): Self::FileId) -> Result<&'a str, files::Error> {
        Ok(origin)
    }

    fn source(&'a self, (file, _): Self::FileId) -> Result<&'a str, files::Error> {
        Ok(self.text(file))
    }

    fn line_index(&'a self, (file, _): Self::FileId, offset: usize) -> Result<usize, files::Error> {
        Ok(self.files[file].line_index(offset))
    }

    fn line_number(&'a self, (file, _): Self::FileId, index: usize) -> Result<usize, files::Error> {
        Ok(self.files[file].line_number(index))
    }

    fn line_range(&'a self, (file, _): Self::FileId, index: usize) -> Result<Range<usize>, files::Error> {
        let File { line_starts, text, .. } = &self.files[file];
        let start = |index: usize| line_starts.get(index).copied().unwrap_or(text.len());
        Ok(start(index)..start(index + 1))
    }
}
