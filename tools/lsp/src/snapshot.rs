//! One program of the workspace, compiled as it stood at one moment.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;

use lsp_types::{Location, Position, Range, Url};
use oxyc_analysis::advisor::{Advice, MachineCosts, Overview};
use oxyc_analysis::analyses::Analyses;
use oxyc_analysis::environment::LinkEnvironment;
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::layout::UnitLayout;
use oxyc_ir::source::{FileId, Sources, Span};
use oxyc_ir::{EntityRef, Program};
use oxyc_passes::{advice, pipeline, survey};

use crate::guard::guarded;
use crate::positions::Lines;
use crate::workspace::{Indexed, Workspace};

pub struct Snapshot {
    pub files: Vec<PathBuf>,
    pub sources: Sources,
    pub program: Program,
    pub diagnostics: Vec<Diagnostic>,
    /// The workspace has changed since.
    pub stale: AtomicBool,
    /// The units of each file, for the advisor.
    units: Vec<UnitLayout>,
    /// For each file of `sources`.
    views: Vec<(Option<Url>, Lines)>,
    index: OnceLock<Indexed>,
    summary: OnceLock<Overview>,
    advice: OnceLock<Advice>,
}

impl Snapshot {
    pub fn new(workspace: &Workspace, files: Vec<PathBuf>) -> Snapshot {
        let mut sources = Sources::default();
        let mut units = Vec::new();
        let add = |path: &PathBuf| {
            sources.add(path.display().to_string(), workspace.read(path).unwrap_or_default())
        };
        let ids: Vec<FileId> = files.iter().map(add).collect();
        let compiled = guarded(|| {
            let include = &mut |name: &str, from: &str| workspace.include(name, from);
            let (program, mut diagnostics) =
                oxyc_frontend::compile(&mut sources, &ids, &workspace.options, include);
            for &file in &ids {
                units.extend(oxyc_frontend::layouts(&mut sources, file, &workspace.options, include));
            }
            if program.has_directives && !has_errors(&diagnostics) {
                let analyses = Analyses::new(LinkEnvironment::of(&program, Vec::new()));
                let planned = guarded(|| {
                    let (lifted, warnings) = pipeline::lifted(&program, &sources);
                    [warnings, survey::survey(&lifted, &analyses).1].concat()
                });
                diagnostics
                    .extend(planned.unwrap_or_else(|fault| vec![Diagnostic::error(Span::default(), fault)]));
            }
            (program, diagnostics)
        });
        let (program, diagnostics) = compiled
            .unwrap_or_else(|fault| (Program::default(), vec![Diagnostic::error(Span::default(), fault)]));
        let view = |file| (workspace.uri(Path::new(sources.name(file))), Lines::of(sources.text(file)));
        let views = sources.ids().map(view).collect();
        let (index, summary, advice) = Default::default();
        Snapshot {
            files,
            sources,
            program,
            diagnostics,
            stale: false.into(),
            units,
            views,
            index,
            summary,
            advice,
        }
    }

    /// The names of all its files, with one symbol for what a module gives to several.
    pub fn index(&self, workspace: &Workspace) -> &Indexed {
        self.index.get_or_init(|| workspace.index_program(&self.files))
    }

    /// What the compiler does with each loop and array. It is empty while the program has errors.
    pub fn summary(&self) -> &Overview {
        self.summary.get_or_init(|| {
            self.if_sound(|| {
                advice::summarise(&pipeline::lifted(&self.program, &self.sources).0, &self.sources)
            })
        })
    }

    pub fn advise(&self, target: &MachineCosts) -> &Advice {
        self.advice.get_or_init(|| {
            self.if_sound(|| {
                advice::advise(&self.program, &self.sources, &self.units, Vec::new(), target, true)
            })
        })
    }

    /// The advice, if it has been worked out.
    pub fn advice(&self) -> Option<&Advice> {
        self.advice.get()
    }

    fn if_sound<T: Default>(&self, work: impl FnOnce() -> T) -> T {
        if has_errors(&self.diagnostics) { T::default() } else { guarded(work).unwrap_or_default() }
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
