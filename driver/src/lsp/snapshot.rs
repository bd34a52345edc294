//! One program of the workspace, compiled as it stood at one moment.

use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range, Url};
use oxyc_codegen::spmd;
use oxyc_frontend::diagnostic::{Diagnostic, Severity};
use oxyc_frontend::ir::{Id, Program};
use oxyc_frontend::source::{FileId, Sources, Span};

use super::guarded;
use super::positions::Lines;
use super::workspace::Workspace;

pub struct Snapshot {
    pub files: Vec<PathBuf>,
    pub sources: Sources,
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    /// For each file of `sources`.
    views: Vec<(Option<Url>, Lines)>,
}

impl Snapshot {
    pub fn new(workspace: &Workspace, files: Vec<PathBuf>) -> Snapshot {
        let mut sources = Sources::default();
        let mut ids = Vec::new();
        for path in &files {
            let file = sources.add(path.display().to_string(), workspace.read(path).unwrap_or_default());
            ids.push(file);
        }
        let compiled = guarded(|| {
            let include = &mut |name: &str, from: &str| workspace.include(name, from);
            let (program, mut diagnostics) =
                oxyc_frontend::compile(&mut sources, &ids, &workspace.options, include);
            if program.has_directives && program.main().is_some() && !has_errors(&diagnostics) {
                let lowered = guarded(|| spmd::lower(&mut program.clone(), &spmd::Options::default()));
                diagnostics
                    .extend(lowered.unwrap_or_else(|fault| vec![Diagnostic::error(Span::default(), fault)]));
            }
            (program, diagnostics)
        });
        let (program, diagnostics) = compiled
            .unwrap_or_else(|fault| (Program::default(), vec![Diagnostic::error(Span::default(), fault)]));
        let view = |file| (workspace.uri(Path::new(sources.name(file))), Lines::of(sources.text(file)));
        let views = sources.ids().map(view).collect();
        Snapshot { files, sources, program, diagnostics, views }
    }

    pub fn file(&self, path: &Path) -> Option<FileId> {
        self.sources.ids().find(|&file| Path::new(self.sources.name(file)) == path)
    }

    pub fn range(&self, span: Span) -> Range {
        self.views[span.file.index()].1.range(self.sources.text(span.file), span)
    }

    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location::new(self.views[span.file.index()].0.clone()?, self.range(span)))
    }

    pub fn offset(&self, file: FileId, position: Position) -> u32 {
        self.views[file.index()].1.offset(self.sources.text(file), position) as u32
    }
}

fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}
