//! Advice as text, JSON and SARIF.

use std::io::{IsTerminal, stdout};

use oxyc_analysis::advisor::{Advice, CODES, Edit, Finding, MachineCosts};
use oxyc_ir::diagnostic;
use oxyc_ir::source::{Sources, Span};
use oxyc_passes::loops::Transformed;
use serde_json::{Value, json};
use url::Url;

/// Of the JSON format.
const VERSION: u32 = 1;

fn percent(gain: f64) -> String {
    if gain < 0.005 { "under 1 %".to_owned() } else { format!("{:.0} %", 100.0 * gain) }
}

fn rounded(figure: f64) -> f64 {
    (1000.0 * figure).round() / 1000.0
}

/// What the optimiser does to the loops as they are written.
pub fn transformed(sources: &Sources, loops: &[Transformed]) -> String {
    let lines: String = loops.iter().map(|each| format!("  {}\n", each.describe(sources))).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("Loops that the compiler transforms as they stand:\n{lines}\n")
    }
}

pub fn text(sources: &Sources, advice: &Advice, target: &MachineCosts, applied: bool) -> String {
    let colour = stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut text = String::new();
    for finding in &advice.findings {
        let mut shown = finding.diagnostic.clone();
        shown.message = format!("[{}] {} (gain: {})", finding.code.id, shown.message, percent(finding.gain));
        text += &diagnostic::render(sources, &shown, colour);
    }
    let ([before, after], grid) = (advice.speed_ups, format!("{}x{}", target.rows, target.cols));
    let changes = match advice.edits.len() {
        1 => "1 change".to_owned(),
        count => format!("{count} changes"),
    };
    text += &match (advice.edits.is_empty(), applied) {
        (true, _) => {
            format!("No change of directives would pay on {grid} PEs. Estimated speed-up: {before:.1}.\n")
        }
        (false, true) => {
            format!("Made {changes}. Estimated speed-up on {grid} PEs: {after:.1}, from {before:.1}.\n")
        }
        (false, false) => format!(
            "Estimated speed-up on {grid} PEs: {before:.1} now, {after:.1} after {changes}.\n\
             `--format diff` shows the changes, and `--apply` makes them.\n"
        ),
    };
    if let Some(first) = advice.findings.first() {
        text += &format!("`oxyc explain {}` describes a finding.\n", first.code.id);
    }
    text
}

/// The line and column of an offset, from 1. Columns count UTF-16 units, as SARIF does.
fn position(sources: &Sources, span: Span, offset: u32) -> (usize, usize) {
    let (line, column) = sources.line_column(Span { start: offset, ..span });
    let before =
        sources.text(span.file).get(offset as usize + 1 - column..offset as usize).unwrap_or_default();
    (line, before.trim_start_matches('\u{feff}').encode_utf16().count() + 1)
}

fn region(sources: &Sources, span: Span) -> Value {
    let (start, end) = (position(sources, span, span.start), position(sources, span, span.end));
    json!({ "startLine": start.0, "startColumn": start.1, "endLine": end.0, "endColumn": end.1 })
}

fn new_text(sources: &Sources, edit: &Edit) -> String {
    edit.text_in(sources.as_given(edit.span.file), edit.span.start as usize)
}

pub fn json(sources: &Sources, advice: &Advice, target: &MachineCosts, loops: &[Transformed]) -> String {
    let place = |span: Span, key: &str, text: &str| {
        let mut place = region(sources, span);
        place["file"] = sources.origin(span).into();
        place[key] = text.into();
        place
    };
    let edits = |edits: &[Edit]| {
        edits.iter().map(|edit| place(edit.span, "text", &new_text(sources, edit))).collect::<Value>()
    };
    let finding = |Finding { code, diagnostic, gain, edits: own }: &Finding| {
        let mut finding = place(diagnostic.span, "message", &diagnostic.message);
        finding["code"] = code.id.into();
        finding["name"] = code.name.into();
        finding["gain"] = rounded(*gain).into();
        finding["help"] = json!(diagnostic.help);
        finding["related"] =
            diagnostic.labels.iter().map(|(span, text)| place(*span, "message", text)).collect();
        finding["edits"] = edits(own);
        finding
    };
    let report = json!({
        "version": VERSION,
        "grid": [target.rows, target.cols],
        "speedUp": { "written": rounded(advice.speed_ups[0]), "advised": rounded(advice.speed_ups[1]) },
        "findings": advice.findings.iter().map(finding).collect::<Value>(),
        "edits": edits(&advice.edits),
        "transformed": loops.iter().map(|each| place(each.span, "how", &each.how)).collect::<Value>(),
    });
    format!("{report:#}\n")
}

/// A file's name as a URI, relative to the current folder where it can be.
fn artifact(name: &str) -> Value {
    let here = std::env::current_dir().unwrap_or_default();
    let (Ok(base), Ok(file)) = (Url::from_directory_path(&here), Url::from_file_path(here.join(name))) else {
        return json!({ "uri": name });
    };
    // A colon in the first segment would be read as a scheme.
    let relative = file.as_str().strip_prefix(base.as_str()).map(|path| path.replace(':', "%3A"));
    let uri = relative.unwrap_or_else(|| file.to_string());
    json!({ "uri": uri.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E") })
}

pub fn sarif(sources: &Sources, advice: &Advice) -> String {
    let place = |span: Span| json!({ "artifactLocation": artifact(sources.origin(span)), "region": region(sources, span) });
    let change = |edits: &[Edit]| {
        let replacement = |edit: &Edit| json!({ "deletedRegion": region(sources, edit.span), "insertedContent": { "text": new_text(sources, edit) } });
        json!({ "artifactLocation": artifact(sources.origin(edits[0].span)), "replacements": edits.iter().map(replacement).collect::<Value>() })
    };
    let result = |finding: &Finding| {
        let Finding { code, diagnostic, gain, edits } = finding;
        let related = |(id, (span, text)): (usize, &(Span, String))| json!({ "id": id, "physicalLocation": place(*span), "message": { "text": text } });
        let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let mut result = json!({
            "ruleId": code.id,
            "level": "note",
            "rank": (100.0 * gain).round(),
            "message": { "text": format!("{}{help}", diagnostic.message) },
            "locations": [{ "physicalLocation": place(diagnostic.span) }],
            "relatedLocations": diagnostic.labels.iter().enumerate().map(related).collect::<Value>(),
        });
        if !edits.is_empty() {
            let changes: Value = edits.chunk_by(|a, b| a.span.file == b.span.file).map(change).collect();
            result["fixes"] =
                json!([{ "description": { "text": finding.fix_title() }, "artifactChanges": changes }]);
        }
        result
    };
    let rules = CODES.iter().map(|code| {
        json!({ "id": code.id, "name": code.name, "shortDescription": { "text": code.summary }, "help": { "text": code.explanation } })
    });
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "oxyc", "version": env!("CARGO_PKG_VERSION"), "rules": rules.collect::<Value>() } },
            "columnKind": "utf16CodeUnits",
            "results": advice.findings.iter().map(result).collect::<Value>(),
        }],
    });
    format!("{log:#}\n")
}
