//! What the compiler makes of a name or a loop: hovers and inlay hints.

use std::path::Path;

use lsp_types::{Hover, HoverContents, InlayHint, InlayHintLabel, InlayHintTooltip, Position, Range};
use oxyc_analysis::advisor::LoopSummary;
use oxyc_frontend::SourceForm;
use oxyc_frontend::sema::{Intent, Occurrence, Symbol, Variable};
use oxyc_ir::Type;
use oxyc_ir::source::{FileId, Span};

use crate::client::Markup;
use crate::navigation::{Context, Navigator};
use crate::snapshot::Snapshot;
use crate::workspace::Indexed;

/// Of a statement that a hover shows.
const MOST_LINES: usize = 40;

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
        let mut text = markup.code(&declaration(context.file, symbol, variable));
        if symbol.attributes.dummy {
            text += "\n\nA dummy argument.";
        }
        if let Some((block, offset)) = context.in_common(symbol) {
            text += &markup.prose(&format!("\n\nAt byte {offset} of `COMMON /{block}/`."));
        }
        let compiled = navigator.compiled(context, &symbol.name);
        let placement = compiled.and_then(|array| navigator.snapshot.summary().arrays.get(&array));
        text.extend(placement.into_iter().flatten().map(|line| markup.prose(&format!("\n\n{line}"))));
        return Some(text);
    }
    let (sources, symbols) = (&context.file.sources, &context.file.resolved.symbols);
    // What a module file declares has no occurrence there.
    let in_module = context.symbol(each.referent).filter(|symbol| symbols[symbol.scope].name.is_some());
    let defined = navigator.definition(context, each.referent).map(|(_, defined)| defined.span);
    let defined = defined.or(in_module.map(|symbol| symbol.span))?;
    let text = sources.text(defined.file);
    let start = text[..text.floor_char_boundary(defined.start as usize)].rfind('\n').map_or(0, |at| at + 1);
    let is_fixed = navigator.workspace.options.form_of(sources.name(defined.file)) == SourceForm::Fixed;
    let lines: Vec<_> = text[start..].lines().take(MOST_LINES).collect();
    let continues = |before: &&str, line: &&str| match is_fixed {
        true => line.starts_with("     ") && !line[5..].starts_with([' ', '0']),
        false => before.split('!').next().is_some_and(|code| code.trim_end().ends_with('&')),
    };
    Some(markup.code(&lines.chunk_by(continues).next()?.join("\n")))
}

fn declaration(Indexed { sources, resolved, .. }: &Indexed, symbol: &Symbol, var: &Variable) -> String {
    let own = symbol.attributes;
    let ty = match var.ty {
        _ if own.callable => "procedure(), pointer".to_owned(),
        Type::Record(_) => {
            let name = resolved.symbols.type_of(var.ty).map_or("*", |(ty, _)| &ty.name);
            format!("{}({name})", if own.polymorphic { "class" } else { "type" })
        }
        Type::Char if own.deferred_length => "character(:)".to_owned(),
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
    let bounds = match close.filter(|_| after.starts_with('(')) {
        _ if symbol.rank == 0 => String::new(),
        Some(close) => after[..=close].to_owned(),
        None => format!("({})", vec![":"; symbol.rank].join(",")),
    };
    let words = [
        (own.allocatable, ", allocatable"),
        (own.pointer, ", pointer"),
        (own.target, ", target"),
        (own.dummy && own.intent == Some(Intent::In), ", intent(in)"),
        (own.intent == Some(Intent::Out), ", intent(out)"),
        (own.intent == Some(Intent::InOut), ", intent(inout)"),
        (own.optional, ", optional"),
    ];
    let attributes: String = words.into_iter().filter(|each| each.0).map(|each| each.1).collect();
    format!("{ty}{attributes} {}{}{bounds}", if attributes.is_empty() { "" } else { ":: " }, symbol.name)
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
