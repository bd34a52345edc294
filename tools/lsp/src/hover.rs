//! What the compiler makes of a name or a loop: hovers and inlay hints.

use std::path::Path;

use lsp_types::{Hover, HoverContents, InlayHint, InlayHintLabel, InlayHintTooltip, Position, Range};
use oxyc_analysis::advisor::LoopSummary;
use oxyc_frontend::sema::{Occurrence, Storage, Symbol, Variable};
use oxyc_ir::Type;
use oxyc_ir::source::{FileId, Sources, Span};

use crate::client::Markup;
use crate::navigation::{Context, Navigator};
use crate::snapshot::Snapshot;

pub fn hover(navigator: &Navigator, path: &Path, position: Position, markup: Markup) -> Option<Hover> {
    let snapshot = navigator.snapshot;
    let file = snapshot.file(path)?;
    let mut parts = Vec::new();
    if let Some((context, each)) = navigator.at(path, position).first() {
        parts.extend(of_name(navigator, *context, each, markup));
    }
    let on_line = |span: Span| {
        let range = snapshot.range(span);
        span.file == file && (range.start.line..=range.end.line).contains(&position.line)
    };
    let loops = &snapshot.summary().loops;
    parts.extend(
        loops
            .iter()
            .find(|each| on_line(each.span) || each.directive.is_some_and(on_line))
            .map(|each| of_loop(each, markup)),
    );
    (!parts.is_empty())
        .then(|| Hover { contents: HoverContents::Markup(markup.sections(&parts)), range: None })
}

fn of_name(navigator: &Navigator, context: Context, each: &Occurrence, markup: Markup) -> Option<String> {
    if let Some(symbol) = context.symbol(each.referent).filter(|symbol| !symbol.is_broken)
        && let Some(variable) = symbol.variable()
    {
        let mut text = markup.code(&declaration(&context.file.sources, symbol, variable));
        if variable.storage == Storage::Dummy {
            text += "\n\nA dummy argument.";
        }
        if let Some((block, offset)) = context.in_common(variable) {
            text += &markup.prose(&format!("\n\nAt byte {offset} of `COMMON /{block}/`."));
        }
        let compiled = navigator.compiled(context, &symbol.name);
        let placement = compiled.and_then(|array| navigator.snapshot.summary().arrays.get(&array));
        text.extend(placement.into_iter().flatten().map(|line| markup.prose(&format!("\n\n{line}"))));
        return Some(text);
    }
    let (home, defined) = navigator.definition(context, each.referent)?;
    let text = home.file.sources.text(defined.span.file);
    let start =
        text[..text.floor_char_boundary(defined.span.start as usize)].rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[start..].lines();
    let first = lines.next()?;
    let continued = lines.take_while(|line| line.starts_with("     ") && !line[5..].starts_with([' ', '0']));
    Some(markup.code(&continued.fold(first.to_owned(), |all, line| format!("{all}\n{line}"))))
}

fn declaration(sources: &Sources, symbol: &Symbol, var: &Variable) -> String {
    let ty = match var.ty {
        Type::Char => {
            var.element_bytes().map_or("character*(*)".to_owned(), |length| format!("character*{length}"))
        }
        ty => oxyc_ir::print::type_name(ty),
    };
    // The bounds as they are written, which follow the name where it gets them.
    let after = sources.text(symbol.span.file).get(symbol.span.start as usize..).unwrap_or_default();
    let after = after.get(symbol.name.len()..).unwrap_or_default().trim_start();
    let mut depth = 0;
    let close = after.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    let bounds =
        close.filter(|_| symbol.rank > 0 && after.starts_with('(')).map_or("", |close| &after[..=close]);
    format!("{ty} {}{bounds}", symbol.name)
}

fn of_loop(summary: &LoopSummary, markup: Markup) -> String {
    let details: String = summary.details.iter().map(|line| format!("\n- {line}")).collect();
    markup.prose(&format!("{}: {}\n{details}", markup.bold(summary.kind), summary.headline))
}

/// Marks each loop that has a directive or works on distributed data.
pub fn hints(snapshot: &Snapshot, file: FileId, within: Range, markup: Markup) -> Vec<InlayHint> {
    let marked = snapshot.summary().loops.iter().filter(|each| each.span.file == file && each.notable);
    let hint = |each: &LoopSummary| InlayHint {
        position: snapshot.range(each.span).end,
        label: InlayHintLabel::String(each.kind.to_owned()),
        tooltip: Some(InlayHintTooltip::MarkupContent(markup.sections(&[of_loop(each, markup)]))),
        padding_left: Some(true),
        padding_right: None,
        kind: None,
        text_edits: None,
        data: None,
    };
    marked
        .map(hint)
        .filter(|hint| (within.start.line..=within.end.line).contains(&hint.position.line))
        .collect()
}
