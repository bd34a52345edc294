//! Errors and warnings in the protocol's terms.

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity};
use oxyc_frontend::diagnostic::{Diagnostic, Severity};
use oxyc_frontend::source::{FileId, Span};

use super::snapshot::Snapshot;

pub fn of_file(snapshot: &Snapshot, file: FileId) -> Vec<lsp_types::Diagnostic> {
    let shown =
        snapshot.diagnostics.iter().filter(|each| each.span.file == file || each.span == Span::default());
    shown.map(|each| convert(snapshot, each)).collect()
}

fn convert(snapshot: &Snapshot, diagnostic: &Diagnostic) -> lsp_types::Diagnostic {
    let related = |(span, text): &(Span, String)| {
        Some(DiagnosticRelatedInformation { location: snapshot.location(*span)?, message: text.clone() })
    };
    lsp_types::Diagnostic {
        range: snapshot.range(diagnostic.span),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Remark => DiagnosticSeverity::HINT,
        }),
        source: Some("oxyc".to_owned()),
        message: match &diagnostic.help {
            Some(help) => format!("{}\nhelp: {help}", diagnostic.message),
            None => diagnostic.message.clone(),
        },
        related_information: Some(diagnostic.labels.iter().filter_map(related).collect()),
        ..Default::default()
    }
}
