//! The protocol: its life cycle, and which part answers each message.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types as lsp;
use oxyc_frontend::source::FileId;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::navigation::{self, Navigator};
use super::positions::Lines;
use super::snapshot::Snapshot;
use super::workspace::{Document, Workspace, path_of};
use super::{completion, guarded, hover, problems, send};

pub enum Event {
    Message(Message),
    Closed,
}

/// The client's `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    line_length: Option<usize>,
    include_paths: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    New,
    Serving,
    ShutDown,
}

struct Refusal(ErrorCode, String);

pub struct Server {
    phase: Phase,
    workspace: Workspace,
    /// The programs compiled since the last change.
    snapshots: HashMap<Vec<PathBuf>, Arc<Snapshot>>,
    /// The open files whose diagnostics are out of date. The last was changed last.
    unpublished: Vec<PathBuf>,
}

fn parse<P: DeserializeOwned>(params: Value) -> Result<P, Refusal> {
    serde_json::from_value(params).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

fn notify(method: &str, params: Value) {
    send(Notification { method: method.to_owned(), params });
}

fn complain(message: &str) {
    notify(
        "window/showMessage",
        json!({ "type": lsp::MessageType::WARNING, "message": format!("oxyc: {message}") }),
    );
}

impl Server {
    pub fn new() -> Server {
        Server {
            phase: Phase::New,
            workspace: Workspace::default(),
            snapshots: HashMap::new(),
            unpublished: Vec::new(),
        }
    }

    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Message(Message::Request(request)) => {
                let id = request.id.clone();
                match guarded(|| self.answer(request))
                    .unwrap_or_else(|fault| Err(Refusal(ErrorCode::InternalError, fault)))
                {
                    Ok(result) => send(Response::new_ok(id, result)),
                    Err(Refusal(code, why)) => send(Response::new_err(id, code as i32, why)),
                }
            }
            Event::Message(Message::Notification(note)) if self.phase == Phase::Serving => {
                if let Err(Refusal(_, why)) = self.take_note(&note.method, note.params) {
                    let message = format!("ignored {}: {why}", note.method);
                    notify(
                        "window/logMessage",
                        json!({ "type": lsp::MessageType::WARNING, "message": message }),
                    );
                }
            }
            _ => {}
        }
    }

    /// Compiles what has changed and sends its diagnostics.
    pub fn refresh(&mut self) {
        while let Some(path) = self.unpublished.pop() {
            let snapshot = self.snapshot(&path);
            self.publish(&path, &snapshot);
        }
    }

    fn publish(&self, path: &Path, snapshot: &Snapshot) {
        let (Some(document), Some(file)) = (self.workspace.open.get(path), snapshot.file(path)) else {
            return;
        };
        let diagnostics = problems::of_file(snapshot, file);
        notify(
            "textDocument/publishDiagnostics",
            json!({ "uri": document.uri, "version": document.version, "diagnostics": diagnostics }),
        );
    }

    /// The program of a file, compiled if need be.
    fn snapshot(&mut self, path: &Path) -> Arc<Snapshot> {
        self.workspace.update();
        let files = self.workspace.program_of(path);
        if let Some(snapshot) = self.snapshots.get(&files) {
            return snapshot.clone();
        }
        let snapshot = Arc::new(Snapshot::new(&self.workspace, files.clone()));
        self.snapshots.insert(files, snapshot.clone());
        snapshot
    }

    /// Drops what was compiled from a file, or from any if none is named.
    fn invalidate(&mut self, changed: Option<&Path>) {
        self.snapshots.retain(|_, snapshot| changed.is_some_and(|path| snapshot.file(path).is_none()));
        self.unpublished = self.workspace.open.keys().cloned().collect();
        self.unpublished.sort_by_key(|path| Some(path.as_path()) == changed);
    }

    fn take_note(&mut self, method: &str, params: Value) -> Result<(), Refusal> {
        match method {
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = parse(params)?;
                let path = path_of(&text_document.uri);
                self.workspace.edit(path.clone(), text_document.version, content_changes);
                self.invalidate(Some(&path));
                return Ok(());
            }
            "textDocument/didOpen" => {
                let lsp::TextDocumentItem { uri, version, text, .. } =
                    parse::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.set(path_of(&uri), Some(Document { uri, version, text }));
            }
            "textDocument/didClose" => {
                let uri = parse::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri;
                self.workspace.set(path_of(&uri), None);
                notify("textDocument/publishDiagnostics", json!({ "uri": uri, "diagnostics": [] }));
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = parse::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                self.workspace
                    .roots
                    .retain(|root| event.removed.iter().all(|folder| path_of(&folder.uri) != *root));
                self.workspace.roots.extend(event.added.iter().map(|folder| path_of(&folder.uri)));
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        self.workspace.rescan();
        self.invalidate(None);
        Ok(())
    }

    fn answer(&mut self, Request { method, params, .. }: Request) -> Result<Value, Refusal> {
        Ok(match (self.phase, method.as_str()) {
            (Phase::New, "initialize") => self.initialize(&params),
            (Phase::New, _) => {
                return Err(Refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first".into()));
            }
            (Phase::ShutDown, _) | (_, "initialize") => {
                return Err(Refusal(ErrorCode::InvalidRequest, format!("it is too late for `{method}`")));
            }
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Value::Null
            }
            (_, "textDocument/completion") => json!(self.complete(parse(params)?)),
            (_, "textDocument/hover") => {
                self.navigate(parse(params)?, |navigator, path, at| json!(hover::hover(navigator, path, at)))
            }
            (_, "textDocument/definition") => {
                self.navigate(parse(params)?, |navigator, path, at| json!(navigator.definitions(path, at)))
            }
            (_, "textDocument/references") => {
                let lsp::ReferenceParams { text_document_position, context, .. } = parse(params)?;
                self.navigate(text_document_position, |navigator, path, at| {
                    json!(navigator.references(path, at, context.include_declaration))
                })
            }
            (_, "textDocument/documentSymbol") => {
                let path = path_of(&parse::<lsp::DocumentSymbolParams>(params)?.text_document.uri);
                self.workspace.update();
                json!(self.workspace.indexed.get(&path).map(|file| navigation::outline(file)))
            }
            (_, "workspace/symbol") => {
                self.workspace.update();
                json!(navigation::search(
                    &self.workspace,
                    &parse::<lsp::WorkspaceSymbolParams>(params)?.query
                ))
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("oxyc does not serve `{method}`"))),
        })
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Serving;
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| lsp::Url::parse(uri.as_str()?).ok());
        let mut roots: Vec<PathBuf> = uris.map(|uri| path_of(&uri)).collect();
        roots.dedup();

        let settings = Option::<Settings>::deserialize(&params["initializationOptions"]);
        let settings = settings.inspect_err(|error| complain(&format!("the options are ignored: {error}")));
        let settings = settings.ok().flatten().unwrap_or_default();
        let root = roots.first().cloned().unwrap_or_default();
        self.workspace.include_dirs = settings.include_paths.iter().map(|dir| root.join(dir)).collect();
        if let Some(length) = settings.line_length {
            self.workspace.options.line_length = (length > 0).then_some(length.max(7));
        }
        self.workspace.roots = roots;
        self.workspace.rescan();

        json!({
            "serverInfo": { "name": "oxyc", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::INCREMENTAL, "save": true },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "completionProvider": { "triggerCharacters": ["(", ":"] },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn navigate(
        &mut self,
        at: lsp::TextDocumentPositionParams,
        ask: impl FnOnce(&Navigator, &Path, lsp::Position) -> Value,
    ) -> Value {
        let path = path_of(&at.text_document.uri);
        let snapshot = self.snapshot(&path);
        ask(&Navigator { workspace: &self.workspace, snapshot: &snapshot }, &path, at.position)
    }

    fn complete(&mut self, at: lsp::TextDocumentPositionParams) -> Option<Vec<lsp::CompletionItem>> {
        self.workspace.update();
        let file = self.workspace.indexed.get(&path_of(&at.text_document.uri))?;
        let text = file.sources.text(FileId::default());
        let offset = Lines::of(text).offset(text, at.position);
        let unit = file
            .units
            .iter()
            .rfind(|unit| unit.span.file == FileId::default() && unit.span.start as usize <= offset);
        Some(completion::complete(&text[..offset], unit))
    }
}
