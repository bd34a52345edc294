//! Errors, warnings and advice in the protocol's terms, and the quick fixes that go with them.

use std::collections::HashMap;

use lsp_types::{
    CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Range,
    TextEdit, Url, WorkspaceEdit,
};
use oxyc_analysis::advisor::{Advice, Edit, Finding};
use oxyc_ir::diagnostic::{Diagnostic, Severity};
use oxyc_ir::source::{FileId, Span};

use crate::snapshot::Snapshot;

/// The kind of the action that makes every change that the advisor proposes.
pub const APPLY_ALL: &str = "source.oxyc.applyAdvice";

pub fn of_file(snapshot: &Snapshot, file: FileId) -> Vec<lsp_types::Diagnostic> {
    let shown =
        snapshot.diagnostics.iter().filter(|each| each.span.file == file || each.span == Span::default());
    let findings = snapshot.advice().into_iter().flat_map(|advice| &advice.findings);
    let advice = findings.filter(|finding| finding.diagnostic.span.file == file);
    shown
        .map(|each| convert(snapshot, each))
        .chain(advice.map(|finding| of_finding(snapshot, finding)))
        .collect()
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

fn of_finding(snapshot: &Snapshot, finding: &Finding) -> lsp_types::Diagnostic {
    lsp_types::Diagnostic {
        severity: Some(DiagnosticSeverity::INFORMATION),
        code: Some(NumberOrString::String(finding.code.id.to_owned())),
        ..convert(snapshot, &finding.diagnostic)
    }
}

/// The fixes for the findings on some lines of a file, and one action for all the advice.
pub fn actions(snapshot: &Snapshot, advice: &Advice, file: FileId, lines: Range) -> Vec<CodeAction> {
    let here = |finding: &&Finding| {
        let range = snapshot.range(finding.diagnostic.span);
        finding.diagnostic.span.file == file
            && range.start.line <= lines.end.line
            && lines.start.line <= range.end.line
    };
    let fix = |finding: &Finding| CodeAction {
        title: finding.fix_title(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![of_finding(snapshot, finding)]),
        edit: Some(workspace_edit(snapshot, &finding.edits)),
        is_preferred: Some(true),
        ..Default::default()
    };
    let mut actions: Vec<_> =
        advice.findings.iter().filter(|finding| !finding.edits.is_empty()).filter(here).map(fix).collect();
    if !advice.edits.is_empty() {
        actions.push(CodeAction {
            title: "Apply all of oxyc's advice".to_owned(),
            kind: Some(CodeActionKind::new(APPLY_ALL)),
            edit: Some(workspace_edit(snapshot, &advice.edits)),
            ..Default::default()
        });
    }
    actions
}

fn workspace_edit(snapshot: &Snapshot, edits: &[Edit]) -> WorkspaceEdit {
    let mut changes: HashMap<Url, Vec<TextEdit>> = HashMap::new();
    for edit in edits {
        if let Some(location) = snapshot.location(edit.span) {
            let text = edit.text_in(snapshot.sources.as_given(edit.span.file), edit.span.start as usize);
            changes.entry(location.uri).or_default().push(TextEdit::new(location.range, text));
        }
    }
    WorkspaceEdit::new(changes)
}
