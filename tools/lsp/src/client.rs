//! What the editor has declared that it understands, and answers in those terms.

use lsp_types::{
    DocumentSymbol, DocumentSymbolResponse, Location, MarkupContent, MarkupKind, SymbolInformation,
    SymbolKind, Url,
};
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Default)]
pub struct Client {
    pub markup: Markup,
    /// Whether a code action may hold its edits. Otherwise it must be a command.
    pub takes_action_literals: bool,
    pub applies_edits: bool,
    pub takes_related_places: bool,
    pub refreshes_hints: bool,
    nests_symbols: bool,
    /// Whether it copes with kinds of symbol past the first 18.
    takes_later_kinds: bool,
}

impl Client {
    pub fn of(capabilities: &Value) -> Client {
        let (text, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        // They are in the order of its preference.
        let mut formats = text["hover"]["contentFormat"].as_array().into_iter().flatten();
        let format = formats.find_map(|format| MarkupKind::deserialize(format).ok());
        Client {
            markup: if format == Some(MarkupKind::Markdown) { Markup::Markdown } else { Markup::Plain },
            takes_action_literals: text["codeAction"]["codeActionLiteralSupport"].is_object(),
            applies_edits: workspace["applyEdit"] == true,
            takes_related_places: text["publishDiagnostics"]["relatedInformation"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            nests_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            takes_later_kinds: text["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
        }
    }

    pub fn outline(&self, uri: &Url, mut symbols: Vec<DocumentSymbol>) -> DocumentSymbolResponse {
        if !self.takes_later_kinds {
            use_first_kinds(&mut symbols);
        }
        if self.nests_symbols {
            return symbols.into();
        }
        let mut flat = Vec::new();
        flatten(uri, None, &symbols, &mut flat);
        flat.into()
    }
}

fn use_first_kinds(symbols: &mut [DocumentSymbol]) {
    for symbol in symbols {
        if [SymbolKind::STRUCT, SymbolKind::KEY].contains(&symbol.kind) {
            symbol.kind = SymbolKind::NAMESPACE;
        }
        use_first_kinds(symbol.children.as_deref_mut().unwrap_or_default());
    }
}

#[expect(deprecated, reason = "the field must be given")]
fn flatten(
    uri: &Url,
    container: Option<&str>,
    symbols: &[DocumentSymbol],
    flat: &mut Vec<SymbolInformation>,
) {
    for symbol in symbols {
        flat.push(SymbolInformation {
            name: symbol.name.clone(),
            kind: symbol.kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), symbol.range),
            container_name: container.map(str::to_owned),
        });
        flatten(uri, Some(&symbol.name), symbol.children.as_deref().unwrap_or_default(), flat);
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Markup {
    #[default]
    Plain,
    Markdown,
}

impl Markup {
    /// Source text as a block that shows it literally, whatever it holds.
    pub fn code(self, text: &str) -> String {
        let fence = "`".repeat(3 + text.matches('`').count());
        if self == Markup::Markdown { format!("{fence}fortran\n{text}\n{fence}") } else { text.to_owned() }
    }

    pub fn bold(self, text: &str) -> String {
        if self == Markup::Markdown { format!("**{text}**") } else { text.to_owned() }
    }

    /// A sentence of the compiler's, which has code between backticks.
    pub fn prose(self, text: &str) -> String {
        if self == Markup::Markdown { text.to_owned() } else { text.replace('`', "") }
    }

    pub fn sections(self, parts: &[String]) -> MarkupContent {
        match self {
            Markup::Markdown => {
                MarkupContent { kind: MarkupKind::Markdown, value: parts.join("\n\n---\n\n") }
            }
            Markup::Plain => MarkupContent { kind: MarkupKind::PlainText, value: parts.join("\n\n") },
        }
    }
}
