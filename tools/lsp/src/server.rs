//! The protocol: its life cycle, and which part answers each message.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Sender;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types as lsp;
use oxyc_analysis::advisor::MachineCosts;
use oxyc_ir::source::FileId;
use oxyc_support::failure::Outcome;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::Client;
use crate::guard::guarded;
use crate::navigation::Navigator;
use crate::snapshot::Snapshot;
use crate::transport::send;
use crate::workspace::{Document, Workspace, path_of};
use crate::{completion, hover, outline, problems};

pub enum Event {
    Message(Message),
    /// The advisor has finished with a snapshot.
    Advised(Arc<Snapshot>),
    /// The advisor's thread has the actions that a request is about.
    Acted(Box<Actions>),
    Closed,
}

pub struct Actions {
    id: RequestId,
    uri: lsp::Url,
    lines: lsp::Range,
    purpose: Purpose,
    snapshot: Arc<Snapshot>,
    actions: Vec<lsp::CodeAction>,
}

enum Purpose {
    /// To offer them, or those of some kinds.
    List(Option<Vec<lsp::CodeActionKind>>),
    /// To carry out the one with this title.
    Apply(String),
}

/// Stands for a code action, in an editor that takes only commands.
const APPLY_COMMAND: &str = "oxyc.applyAdvice";

/// What to advise for, given the name or file of a machine, or none for this host.
pub type TargetFor = fn(Option<&str>) -> Outcome<MachineCosts>;

/// Work for the advisor's thread.
pub type Job = Box<dyn FnOnce() -> Event + Send>;

/// The client's `initializationOptions`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Settings {
    advice: Option<bool>,
    machine: Option<String>,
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
    /// What to advise for, unless advice is turned off.
    target: Option<MachineCosts>,
    target_for: TargetFor,
    jobs: Sender<Job>,
    /// The programs compiled since the last change.
    snapshots: HashMap<Vec<PathBuf>, Arc<Snapshot>>,
    /// The open files whose diagnostics are out of date. The last was changed last.
    unpublished: Vec<PathBuf>,
    client: Client,
    requests_sent: i32,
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
    pub fn new(jobs: Sender<Job>, target_for: TargetFor) -> Server {
        Server {
            phase: Phase::New,
            workspace: Workspace::default(),
            target: None,
            target_for,
            jobs,
            snapshots: HashMap::new(),
            unpublished: Vec::new(),
            client: Client::default(),
            requests_sent: 0,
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
                    Ok(Some(result)) => send(Response::new_ok(id, result)),
                    Ok(None) => {}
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
            Event::Advised(snapshot) if !snapshot.stale.load(Relaxed) => {
                let open = self
                    .workspace
                    .open
                    .keys()
                    .filter(|path| self.workspace.program_of(path) == snapshot.files);
                open.for_each(|path| self.publish(path, &snapshot));
            }
            Event::Acted(actions) => self.deliver(*actions),
            _ => {}
        }
    }

    /// Compiles what has changed and sends its diagnostics.
    pub fn refresh(&mut self) {
        let others_changed = self.unpublished.len() > 1;
        while let Some(path) = self.unpublished.pop() {
            let snapshot = self.snapshot(&path);
            self.publish(&path, &snapshot);
        }
        if others_changed && self.client.refreshes_hints {
            self.ask("workspace/inlayHint/refresh", Value::Null);
        }
    }

    fn ask(&mut self, method: &str, params: Value) {
        self.requests_sent += 1;
        send(Request::new(self.requests_sent.into(), method.to_owned(), params));
    }

    fn publish(&self, path: &Path, snapshot: &Snapshot) {
        let (Some(document), Some(file)) = (self.workspace.open.get(path), snapshot.file(path)) else {
            return;
        };
        let mut diagnostics = problems::of_file(snapshot, file);
        if !self.client.takes_related_places {
            diagnostics.iter_mut().for_each(|diagnostic| diagnostic.related_information = None);
        }
        notify(
            "textDocument/publishDiagnostics",
            json!({ "uri": document.uri, "version": document.version, "diagnostics": diagnostics }),
        );
    }

    /// The program of a file, compiled if need be. The advisor starts on each new one.
    fn snapshot(&mut self, path: &Path) -> Arc<Snapshot> {
        self.workspace.update();
        let mut files = self.workspace.program_of(path);
        let is_outdated =
            self.snapshots.get(&files).is_some_and(|old| !self.workspace.still_holds(&old.sources));
        if self.workspace.forget_changed(&files) || is_outdated {
            self.workspace.rescan();
            self.invalidate(None);
            self.workspace.update();
            files = self.workspace.program_of(path);
        }
        if let Some(snapshot) = self.snapshots.get(&files) {
            return snapshot.clone();
        }
        let snapshot = Arc::new(Snapshot::new(&self.workspace, files.clone()));
        self.snapshots.insert(files, snapshot.clone());
        if let Some(target) = self.target {
            let snapshot = snapshot.clone();
            self.queue(move || {
                if !snapshot.stale.load(Relaxed) {
                    snapshot.advise(&target);
                }
                Event::Advised(snapshot)
            });
        }
        snapshot
    }

    fn queue(&self, job: impl FnOnce() -> Event + Send + 'static) {
        self.jobs.send(Box::new(job)).expect("the advisor's thread outlives the server");
    }

    /// Drops what was compiled from a file, or from any if none is named.
    fn invalidate(&mut self, changed: Option<&Path>) {
        self.snapshots.retain(|_, snapshot| {
            let stale = changed.is_none_or(|path| snapshot.file(path).is_some());
            snapshot.stale.store(stale, Relaxed);
            !stale
        });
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

    /// `None` if the advisor's thread will answer.
    fn answer(&mut self, Request { id, method, params }: Request) -> Result<Option<Value>, Refusal> {
        let markup = self.client.markup;
        Ok(Some(match (self.phase, method.as_str()) {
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
            (_, "textDocument/codeAction") => {
                let lsp::CodeActionParams { text_document, range, context, .. } = parse(params)?;
                return Ok(self.code_actions(id, text_document.uri, range, Purpose::List(context.only)));
            }
            (_, "workspace/executeCommand") if params["command"] == APPLY_COMMAND => {
                let (uri, lines, title) = parse(params["arguments"].clone())?;
                return Ok(self.code_actions(id, uri, lines, Purpose::Apply(title)));
            }
            (_, "textDocument/completion") => json!(self.complete(parse(params)?)),
            (_, "textDocument/hover") => self.navigate(parse(params)?, |navigator, path, at| {
                json!(hover::hover(navigator, path, at, markup))
            }),
            (_, "textDocument/definition") => {
                self.navigate(parse(params)?, |navigator, path, at| json!(navigator.definitions(path, at)))
            }
            (_, "textDocument/references") => {
                let lsp::ReferenceParams { text_document_position, context, .. } = parse(params)?;
                self.navigate(text_document_position, |navigator, path, at| {
                    json!(navigator.references(path, at, context.include_declaration))
                })
            }
            (_, "textDocument/inlayHint") => {
                let lsp::InlayHintParams { text_document, range, .. } = parse(params)?;
                json!(
                    self.compiled(&text_document.uri)
                        .map(|(snapshot, file)| hover::hints(&snapshot, file, range, markup))
                )
            }
            (_, "textDocument/documentSymbol") => {
                let uri = parse::<lsp::DocumentSymbolParams>(params)?.text_document.uri;
                self.workspace.update();
                json!(
                    self.workspace
                        .indexed
                        .get(&path_of(&uri))
                        .map(|file| self.client.outline(&uri, outline::outline(&self.workspace, file)))
                )
            }
            (_, "workspace/symbol") => {
                self.workspace.update();
                json!(outline::search(&self.workspace, &parse::<lsp::WorkspaceSymbolParams>(params)?.query))
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("oxyc does not serve `{method}`"))),
        }))
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Serving;
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| lsp::Url::parse(uri.as_str()?).ok());
        let mut roots: Vec<PathBuf> = uris.map(|uri| path_of(&uri)).collect();
        roots.dedup();
        self.client = Client::of(&params["capabilities"]);

        let settings = Option::<Settings>::deserialize(&params["initializationOptions"]);
        let settings = settings.inspect_err(|error| complain(&format!("the options are ignored: {error}")));
        let settings = settings.ok().flatten().unwrap_or_default();
        let root = roots.first().cloned().unwrap_or_default();
        self.workspace.include_dirs = settings.include_paths.iter().map(|dir| root.join(dir)).collect();
        if let Some(length) = settings.line_length {
            self.workspace.options.line_length = (length > 0).then_some(length.max(7));
        }
        let machine = settings.machine.filter(|name| !name.is_empty());
        let machine = machine
            .map(|name| if name.ends_with(".toml") { root.join(name).display().to_string() } else { name });
        let target = (self.target_for)(machine.as_deref()).or_else(|_| {
            complain(&format!(
                "cannot load the machine {}; advising for this host",
                machine.unwrap_or_default()
            ));
            (self.target_for)(None)
        });
        self.target = target.ok().filter(|_| settings.advice != Some(false));
        self.workspace.roots = roots;
        self.workspace.rescan();

        let (actions, commands) = match self.client.takes_action_literals {
            true => (json!({ "codeActionKinds": ["quickfix", problems::APPLY_ALL] }), vec![]),
            false => (json!(self.client.applies_edits), vec![APPLY_COMMAND]),
        };
        json!({
            "serverInfo": { "name": "oxyc", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::INCREMENTAL, "save": true },
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "inlayHintProvider": true,
                "completionProvider": { "triggerCharacters": ["(", ":", "%"] },
                "codeActionProvider": actions,
                "executeCommandProvider": { "commands": commands },
                "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
            },
        })
    }

    fn compiled(&mut self, uri: &lsp::Url) -> Option<(Arc<Snapshot>, FileId)> {
        let path = path_of(uri);
        let snapshot = self.snapshot(&path);
        snapshot.file(&path).map(|file| (snapshot, file))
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
        let (snapshot, file) = self.compiled(&at.text_document.uri)?;
        let (name, offset) = (snapshot.sources.name(file), snapshot.offset(file, at.position) as usize);
        let context =
            Navigator { workspace: &self.workspace, snapshot: &snapshot }.unit_at(Path::new(name), offset);
        let unit = context.map(|context| (&context.file.resolved.symbols, context.unit));
        Some(completion::complete(
            &snapshot.sources.text(file)[..offset],
            self.workspace.options.form_of(name),
            unit,
        ))
    }

    /// Has the advisor's thread work out the actions for some lines.
    fn code_actions(
        &mut self,
        id: RequestId,
        uri: lsp::Url,
        lines: lsp::Range,
        purpose: Purpose,
    ) -> Option<Value> {
        let Some((target, (snapshot, file))) = self.target.zip(self.compiled(&uri)) else {
            return Some(json!([]));
        };
        self.queue(move || {
            let work = || problems::actions(&snapshot, snapshot.advise(&target), file, lines);
            let actions =
                if snapshot.stale.load(Relaxed) { Vec::new() } else { guarded(work).unwrap_or_default() };
            Event::Acted(Box::new(Actions { id, uri, lines, purpose, snapshot, actions }))
        });
        None
    }

    fn deliver(&mut self, Actions { id, uri, lines, purpose, snapshot, mut actions }: Actions) {
        let refuse =
            |why: &str| send(Response::new_err(id.clone(), ErrorCode::ContentModified as i32, why.into()));
        if snapshot.stale.load(Relaxed) || !self.workspace.still_holds(&snapshot.sources) {
            return refuse("the text has changed");
        }
        let result = match purpose {
            Purpose::List(only) => {
                let is_wanted = |kind: &lsp::CodeActionKind| {
                    only.as_ref().is_none_or(|only| {
                        only.iter().any(|wanted| kind.as_str().starts_with(wanted.as_str()))
                    })
                };
                actions.retain(|action| action.kind.iter().any(is_wanted));
                let command = |action: &lsp::CodeAction| json!({ "title": action.title, "command": APPLY_COMMAND, "arguments": [uri, lines, action.title] });
                match self.client {
                    Client { takes_action_literals: true, .. } => json!(actions),
                    Client { applies_edits: true, .. } => actions.iter().map(command).collect(),
                    _ => json!([]),
                }
            }
            Purpose::Apply(title) => {
                let Some(action) = actions.iter().find(|action| action.title == title) else {
                    return refuse("this advice no longer holds");
                };
                self.ask("workspace/applyEdit", json!({ "label": title, "edit": action.edit }));
                Value::Null
            }
        };
        send(Response::new_ok(id, result));
    }
}
