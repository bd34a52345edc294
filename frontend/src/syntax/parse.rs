//! Parses a file's statements one by one, follows its `INCLUDE` lines, and has them nested.

use std::collections::{HashMap, HashSet};

use lalrpop_util::ParseError;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::{INCLUDE_DEPTH, INCLUDED_FILES, STATEMENT_LENGTH};
use oxyc_ir::source::{FileId, Sources, Span};

use super::ast::*;
use super::classify::{Class, classify, likely_keyword};
use super::cook::Cooked;
use super::directive;
use super::grammar::StatementParser;
use super::lexer::{Keyword, Token, Tokens};
use super::lines::{self, Item};
use super::{nest, tokens};
use crate::{Include, Options};

pub struct Parser<'a, 'i> {
    pub sources: &'a mut Sources,
    pub options: &'a Options,
    pub include: &'a mut Include<'i>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// The files included so far, by path.
    pub included: &'a mut HashMap<String, FileId>,
}

/// The statements so far.
#[derive(Default)]
struct Output {
    statements: Vec<Statement>,
    /// Where the program unit that is not yet ended starts.
    open_unit: Option<usize>,
    /// How many files the last outermost `INCLUDE` has brought in.
    files: usize,
    /// The statements and directives as tokens, if those are wanted.
    tokens: Option<Vec<tokens::Statement>>,
    /// The name of the file that is being compiled.
    source: String,
}

/// The rest of the file would only draw errors that follow from one that has been reported.
struct GiveUp;

impl Parser<'_, '_> {
    pub fn tree(&mut self, file: FileId) -> nest::File {
        let mut output = Output { source: self.sources.name(file).to_owned(), ..Output::default() };
        if self.read(file, 0, &mut output).is_err() {
            output.statements.truncate(output.open_unit.unwrap_or(usize::MAX));
        }
        nest::nest(output.statements, self.sources, file, self.diagnostics)
    }

    /// The tokens of a file that has no errors, with those of each included file in its place.
    pub fn tokens(&mut self, file: FileId) -> Vec<tokens::Statement> {
        let mut output = Output {
            tokens: Some(Vec::new()),
            source: self.sources.name(file).to_owned(),
            ..Output::default()
        };
        self.read(file, 0, &mut output).ok().and(output.tokens).unwrap_or_default()
    }

    fn read(&mut self, file: FileId, depth: usize, output: &mut Output) -> Result<(), GiveUp> {
        for item in lines::split(self.sources, file, self.options, self.diagnostics) {
            let first = output.open_unit.is_none();
            let statement = match &item {
                Item::Comment(span, text) => unlabelled(StatementKind::Comment(text.clone()), *span),
                Item::Directive(cooked, explicit) => self.directive(cooked, *explicit),
                Item::Statement(cooked, cut_off) => {
                    let mut mentions = Vec::new();
                    let kind = self.statement(cooked, *cut_off, first, &mut mentions)?;
                    match &kind {
                        StatementKind::Include(name) => {
                            self.include(&String::from_utf8_lossy(name), cooked.full_span(), depth, output)?;
                            continue;
                        }
                        StatementKind::End(Construct::Unit, _) => output.open_unit = None,
                        _ => drop(output.open_unit.get_or_insert(output.statements.len())),
                    }
                    Statement { label: cooked.label, kind, span: cooked.full_span(), mentions }
                }
            };
            if let Some(all) = &mut output.tokens {
                match (&item, &statement.kind) {
                    (Item::Comment(..), _) | (_, StatementKind::Comment(_)) => {}
                    (Item::Directive(cooked, _), _) => {
                        all.push(tokens::Statement::of_directive(self.sources, cooked))
                    }
                    (Item::Statement(cooked, _), _) => {
                        all.push(tokens::Statement::of_code(self.sources, cooked, first))
                    }
                }
            }
            output.statements.push(statement);
        }
        Ok(())
    }

    fn give_up(&mut self, diagnostic: Diagnostic) -> GiveUp {
        self.diagnostics.push(diagnostic);
        GiveUp
    }

    fn include(&mut self, name: &str, span: Span, depth: usize, output: &mut Output) -> Result<(), GiveUp> {
        output.files = if depth == 0 { 1 } else { output.files + 1 };
        if depth == INCLUDE_DEPTH || output.files > INCLUDED_FILES {
            let message = format!(
                "`INCLUDE` goes more than {INCLUDE_DEPTH} files deep or brings in over {INCLUDED_FILES}"
            );
            return Err(self
                .give_up(Diagnostic::error(span, message).with_help("see whether a file includes itself")));
        }
        // As in gfortran, the search starts from the file that is being compiled, however deep the line is.
        let starts = [&output.source, self.sources.origin(span)];
        let starts = &starts[usize::from(self.options.includes_by_parent)..];
        let Some((path, bytes)) = starts.iter().find_map(|from| (self.include)(name, from)) else {
            let missing = Diagnostic::error(span, format!("cannot find the included file `{name}`"));
            return Err(self.give_up(missing.with_help("name its directory with `-I`")));
        };
        let file =
            *self.included.entry(path).or_insert_with_key(|path| self.sources.add(path.clone(), bytes));
        self.read(file, depth + 1, output)
    }

    fn directive(&mut self, cooked: &Cooked, explicit: bool) -> Statement {
        let span = cooked.full_span();
        let kind = match directive::classify(cooked, explicit) {
            None => {
                if self.options.conditional_lines && !cooked.text.trim().is_empty() {
                    let refusal = Diagnostic::error(span, "OpenMP's conditional lines are not supported");
                    self.diagnostics.push(
                        refusal.with_help("leave out `-fopenmp` or `-fopenacc`, and this is a comment"),
                    );
                }
                StatementKind::Comment(self.source_text(span).to_owned())
            }
            Some(tokens) => self.parse(&tokens).unwrap_or_else(|mut fault| {
                if fault.help.is_none() {
                    let form = keywords(&tokens).next().and_then(directive::form);
                    fault.help = form.map(|form| format!("it is written like `{form}`"));
                }
                self.diagnostics.push(fault);
                match keywords(&tokens).next() {
                    Some(Keyword::StartOn | Keyword::StartParBlock | Keyword::End(_)) => stand_in(&tokens),
                    _ => StatementKind::Comment(String::new()),
                }
            }),
        };
        unlabelled(kind, span)
    }

    fn statement(
        &mut self,
        cooked: &Cooked,
        cut_off: Option<Span>,
        starts_unit: bool,
        mentions: &mut Vec<Mention>,
    ) -> Result<StatementKind, GiveUp> {
        let span = cooked.full_span();
        oxyc_ir::progress::reached(span);
        if cooked.text.is_empty() {
            return Ok(StatementKind::Action(Action::Continue));
        }
        if cooked.text.ends_with('&') {
            return Err(self.give_up(lines::free_form(cooked.span(cooked.text.len() - 1, cooked.text.len()))));
        }
        let class = classify(cooked, starts_unit);
        if let Class::Tokens(tokens) = &class {
            *mentions = mentions_in(tokens);
        }
        let (mut fault, stand_in) = match class {
            Class::Format(start) => match cooked.fault.clone().or_else(|| unbalanced(cooked)) {
                None => return Ok(StatementKind::Format(cooked.text_from(start))),
                Some(fault) => (fault, StatementKind::Format(Vec::new())),
            },
            Class::Tokens(tokens) => match self.parse(&tokens) {
                Ok(kind) => return Ok(kind),
                Err(fault) => (fault, stand_in(&tokens)),
            },
            Class::Unsupported(what) => return Err(self.give_up(unsupported(span, what))),
            Class::Unknown => {
                let fault = cooked.fault.clone().or_else(|| unbalanced(cooked));
                (fault.unwrap_or_else(|| unknown(cooked)), StatementKind::Action(Action::Broken))
            }
        };
        if let (Some(beyond), Some(column)) = (cut_off, self.options.line_length) {
            fault = fault
                .with_label(beyond, format!("this is past column {column}, so it is ignored"))
                .with_help("continue the statement on the next line, or give `-ffixed-line-length-none`");
        }
        self.diagnostics.push(fault);
        Ok(stand_in)
    }

    fn parse(&self, tokens: &Tokens) -> Result<StatementKind, Diagnostic> {
        let cooked = tokens.cooked;
        if cooked.text.len() > STATEMENT_LENGTH {
            let message = format!("this statement has more than {STATEMENT_LENGTH} characters");
            return Err(Diagnostic::error(cooked.span(0, 1), message).with_help("split it into several"));
        }
        if let Some(start) = cooked.text.find("(/").or_else(|| cooked.text.find('[')) {
            return Err(unsupported(cooked.span(start, start + 1), "array syntax is"));
        }
        if let Some(fault) =
            cooked.fault.clone().or_else(|| tokens.fault.clone()).or_else(|| unbalanced(cooked))
        {
            return Err(fault);
        }
        let file = cooked.file;
        StatementParser::new().parse(file, tokens.list.iter().copied().map(Ok)).map_err(|error| {
            let (span, message, expected) = match error {
                ParseError::User { error } => return error,
                ParseError::UnrecognizedToken { token: (start, _, end), expected } => {
                    let span = Span { file, start, end };
                    let found = self.source_text(span).lines().next().unwrap_or_default();
                    (span, format!("`{found}` cannot stand here"), expected)
                }
                ParseError::UnrecognizedEof { expected, .. } => {
                    let end = cooked.text.trim_end().len();
                    (cooked.span(end, end), "this ends too soon".to_owned(), expected)
                }
                ParseError::InvalidToken { .. } | ParseError::ExtraToken { .. } => {
                    (cooked.full_span(), "this cannot be parsed".to_owned(), Vec::new())
                }
            };
            Diagnostic::error(span, format!("{message}: expected {}", describe(&expected)))
        })
    }

    fn source_text(&self, span: Span) -> &str {
        self.sources.text(span.file).get(span.start as usize..span.end as usize).unwrap_or_default()
    }
}

fn unlabelled(kind: StatementKind, span: Span) -> Statement {
    Statement { label: None, kind, span, mentions: Vec::new() }
}

fn mentions_in(tokens: &Tokens) -> Vec<Mention> {
    let (mut found, mut depth, mut before) = (Vec::new(), 0, None);
    for (position, &(start, token, end)) in tokens.list.iter().enumerate() {
        depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
        if let Token::Name(text) = token {
            let kind = match (before, tokens.list.get(position + 1).map(|next| next.1)) {
                (Some(Token::Keyword(Keyword::Call)), _) | (_, Some(Token::Open)) => MentionKind::Applied,
                (_, Some(Token::Equals)) if depth > 0 => MentionKind::Keyword,
                _ => MentionKind::Plain,
            };
            let span = Span { file: tokens.cooked.file, start, end };
            found.push(Mention { name: Name { text: text.to_owned(), span }, kind });
        }
        before = Some(token);
    }
    found
}

pub fn unsupported(span: Span, what: &str) -> Diagnostic {
    let help = match what {
        "array syntax is" => "write a `DO` loop over the elements",
        _ => {
            "oxyc compiles Fortran 77 and its usual extensions; build this file with gfortran and link the object"
        }
    };
    Diagnostic::error(span, format!("{what} not supported")).with_help(help)
}

/// A file that uses array syntax is told so once.
pub fn keep_first_refusals(diagnostics: &mut Vec<Diagnostic>) {
    let (refusal, mut told) = (unsupported(Span::default(), "array syntax is").message, HashSet::new());
    diagnostics.retain(|diagnostic| diagnostic.message != refusal || told.insert(diagnostic.span.file));
}

fn unknown(cooked: &Cooked) -> Diagnostic {
    let help = match likely_keyword(&cooked.text) {
        Some("format") | None if cooked.text.starts_with("format(") => "give it a label".to_owned(),
        Some(word) => format!("did you mean `{}`?", word.to_uppercase()),
        None => "check its spelling; a comment needs `C` in column 1, and a continuation a mark in column 6"
            .into(),
    };
    Diagnostic::error(cooked.full_span(), "this is not a Fortran statement").with_help(help)
}

fn unbalanced(cooked: &Cooked) -> Option<Diagnostic> {
    let mut open = Vec::new();
    for (position, byte) in cooked.text.bytes().enumerate() {
        if byte == b'(' {
            open.push(position);
        } else if byte == b')' && open.pop().is_none() {
            let stray =
                Diagnostic::error(cooked.span(position, position + 1), "this parenthesis closes nothing");
            return Some(stray.with_help("remove it, or add the `(` that is missing"));
        }
    }
    let unclosed = open.pop().map(|position| cooked.span(position, position + 1))?;
    Some(
        Diagnostic::error(unclosed, "this parenthesis is never closed")
            .with_help("add the `)` that is missing"),
    )
}

/// The grammar's list of what could come next, in a few words.
fn describe(expected: &[String]) -> String {
    let all: Vec<&str> = expected.iter().map(|token| token.trim_matches('"')).collect();
    let (sweeping, kept): (_, &[&str]) = if all.contains(&"CALL") {
        (Some("a statement"), &[])
    } else if all.contains(&"a logical constant") {
        (Some("an expression"), &[])
    } else if all.contains(&"**") {
        (Some("an operator"), &[")", ","])
    } else {
        (None, &all)
    };
    let listed = all.iter().filter(|token| kept.contains(token));
    let listed =
        listed.map(|token| if token.starts_with("a ") { token.to_string() } else { format!("`{token}`") });
    let words: Vec<String> = sweeping.map(str::to_owned).into_iter().chain(listed).collect();
    match words.split_last() {
        None => "the end of the statement".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

fn keywords<'t>(tokens: &'t Tokens) -> impl Iterator<Item = Keyword> + 't {
    tokens
        .list
        .iter()
        .filter_map(|token| if let Token::Keyword(keyword) = token.1 { Some(keyword) } else { None })
}

/// What takes the place of a statement that cannot be parsed, so that its blocks still match
/// and the names that it declares draw no more errors.
fn stand_in(tokens: &Tokens) -> StatementKind {
    let span = tokens.cooked.full_span();
    let broken = || Expr::new(span, ExprKind::Broken);
    let names = || {
        tokens.list.iter().filter_map(|&(start, token, end)| match token {
            Token::Name(text) => Some(Name { text: text.to_owned(), span: Span { start, end, ..span } }),
            _ => None,
        })
    };
    let header =
        |kind| StatementKind::Header(Header::new(kind, names().next(), names().skip(1).map(Some).collect()));
    let found: Vec<Keyword> = keywords(tokens).collect();
    match found[..] {
        [Keyword::If, Keyword::Then] => StatementKind::Open(None, Opening::If(broken())),
        [Keyword::Do, ..] => {
            let label = match tokens.list.get(1) {
                Some((_, Token::Number(digits), _)) => {
                    digits.parse().ok().map(|number| Label { number, span })
                }
                _ => None,
            };
            StatementKind::Open(None, Opening::Do(label, LoopControl::While(broken())))
        }
        [Keyword::Select] => StatementKind::Open(None, Opening::Select(broken())),
        [Keyword::StartOn] => StatementKind::Open(None, Opening::On(Vec::new())),
        [Keyword::StartParBlock] => StatementKind::Open(None, Opening::ParBlock),
        [Keyword::ElseIf, ..] => StatementKind::Branch(Branch::When(broken()), None),
        [Keyword::Else] => StatementKind::Branch(Branch::Else, None),
        [Keyword::Case | Keyword::Default] => StatementKind::Branch(Branch::Case(vec![broken()]), None),
        [Keyword::End(construct)] => StatementKind::End(construct, None),
        [Keyword::Program] => header(UnitKind::Program),
        [Keyword::BlockData] => header(UnitKind::BlockData),
        [Keyword::Subroutine(_)] => header(UnitKind::Subroutine),
        [.., Keyword::Function(_)] => header(UnitKind::Function),
        [
            Keyword::Type(_)
            | Keyword::List(_)
            | Keyword::Parameter
            | Keyword::Equivalence
            | Keyword::Implicit,
            ..,
        ] => StatementKind::Declaration(Declaration::Broken(names().map(|name| name.text).collect())),
        [Keyword::Data] => StatementKind::Data(Vec::new()),
        _ => StatementKind::Action(Action::Broken),
    }
}
