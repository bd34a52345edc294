//! Parses a file's statements one by one, follows its `INCLUDE` lines, and has them nested.

use std::collections::HashMap;

use lalrpop_util::ParseError;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::limits::{INCLUDE_DEPTH, INCLUDED_FILES, STATEMENT_LENGTH};
use oxyc_ir::source::{FileId, Sources, Span};

use super::ast::*;
use super::classify::{Class, Place, classify};
use super::cook::Cooked;
use super::faults::{describe, unbalanced, unknown};
use super::grammar::StatementParser;
use super::lexer::{Keyword, Token, Tokens};
use super::lines::{self, Item};
use super::nest::Nester;
use super::recovery::{keywords, stand_in};
use super::{directive, openmp, tokens};
use crate::Include;
use crate::options::{Options, SourceForm};

const OMP_LIB: &[u8] = include_bytes!("../intrinsic/omp_lib.h");

pub struct Parser<'a, 'i> {
    pub sources: &'a mut Sources,
    pub options: &'a Options,
    pub include: &'a mut Include<'i>,
    pub diagnostics: &'a mut Vec<Diagnostic>,
    /// The files included so far, by path.
    pub included: &'a mut HashMap<String, FileId>,
}

type Listener<'o> = dyn FnMut(&StatementKind, tokens::Statement) + 'o;

/// The statements so far.
struct Output<'o> {
    nester: Nester,
    form: SourceForm,
    /// How many files the last outermost `INCLUDE` has brought in.
    files: usize,
    /// What takes the statements and directives as tokens, if those are wanted.
    tokens: Option<&'o mut Listener<'o>>,
    /// The name of the file that is being compiled.
    source: String,
}

/// The rest of the file would only draw errors that follow from one that has been reported.
struct GiveUp;

impl Parser<'_, '_> {
    pub fn tree(&mut self, file: FileId) -> File {
        let mut output = self.output(file, None);
        let is_whole = self.read(file, 0, &mut output).is_ok();
        output.nester.finish(is_whole, self.diagnostics)
    }

    /// The tokens of a file that has no errors, with those of each included file in its place.
    pub fn tokens(&mut self, file: FileId) -> Vec<tokens::Statement> {
        let mut all = Vec::new();
        let is_whole = self.each_statement(file, &mut |_, tokens| all.push(tokens));
        if is_whole { all } else { Vec::new() }
    }

    /// Says whether it came to the file's end.
    pub fn each_statement<'o>(&mut self, file: FileId, listener: &'o mut Listener<'o>) -> bool {
        let mut output = self.output(file, Some(listener));
        self.read(file, 0, &mut output).is_ok()
    }

    fn output<'o>(&self, file: FileId, tokens: Option<&'o mut Listener<'o>>) -> Output<'o> {
        let source = self.sources.name(file).to_owned();
        let form = self.options.form_of(&source);
        Output { nester: Nester::new(file, form), form, files: 0, tokens, source }
    }

    fn read(&mut self, file: FileId, depth: usize, output: &mut Output) -> Result<(), GiveUp> {
        for item in lines::split(self.sources, file, output.form, self.options, self.diagnostics) {
            let place = output.nester.place();
            let statement = match &item {
                Item::Comment(span, text) => unlabelled(StatementKind::Comment(text.clone()), *span),
                Item::Directive(cooked, explicit) => self.directive(cooked, *explicit),
                Item::Statement(cooked, cut_off) => {
                    let mut mentions = Vec::new();
                    let kind = self.statement(cooked, *cut_off, place, &mut mentions)?;
                    if let StatementKind::Include(name) = &kind {
                        self.include(&String::from_utf8_lossy(name), cooked.full_span(), depth, output)?;
                        continue;
                    }
                    Statement { label: cooked.label, kind, span: cooked.full_span(), mentions }
                }
            };
            if let Some(listener) = &mut output.tokens {
                match (&item, &statement.kind) {
                    (Item::Comment(..), _) | (_, StatementKind::Comment(_)) => {}
                    (Item::Directive(cooked, _), _) => {
                        listener(&statement.kind, tokens::Statement::of_directive(self.sources, cooked))
                    }
                    (Item::Statement(cooked, _), _) => {
                        listener(&statement.kind, tokens::Statement::of_code(self.sources, cooked, place))
                    }
                }
            }
            output.nester.statement(statement, self.sources).ok_or(GiveUp)?;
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
        let own = || (name == "omp_lib.h").then(|| (format!("<{name}>"), OMP_LIB.to_vec()));
        let Some((path, bytes)) = starts.iter().find_map(|from| (self.include)(name, from)).or_else(own)
        else {
            let missing = Diagnostic::error(span, format!("cannot find the included file `{name}`"));
            return Err(self.give_up(missing.with_help("name its directory with `-I`")));
        };
        let file =
            *self.included.entry(path).or_insert_with_key(|path| self.sources.add(path.clone(), bytes));
        self.read(file, depth + 1, output)
    }

    fn directive(&mut self, cooked: &Cooked, explicit: bool) -> Statement {
        let span = cooked.full_span();
        if explicit && self.options.openmp && openmp::is_one(cooked) {
            let parsed = openmp::parse(cooked, &|text, range| self.expression(text, range));
            let kind = parsed.map(StatementKind::OpenMp).unwrap_or_else(|failure| {
                let (fault, stand_in) = *failure;
                self.diagnostics.push(fault);
                stand_in.map_or(StatementKind::Comment(String::new()), StatementKind::OpenMp)
            });
            return unlabelled(kind, span);
        }
        let kind = match directive::classify(cooked, explicit) {
            None => StatementKind::Comment(self.source_text(span).to_owned()),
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
        place: Place,
        mentions: &mut Vec<Mention>,
    ) -> Result<StatementKind, GiveUp> {
        let span = cooked.full_span();
        oxyc_ir::progress::reached(span);
        if cooked.text.is_empty() {
            return Ok(StatementKind::Action(Action::Continue));
        }
        if cooked.text.ends_with('&') && !cooked.is_free {
            return Err(self.give_up(lines::free_form(cooked.span(cooked.text.len() - 1, cooked.text.len()))));
        }
        let class = classify(cooked, place);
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
            Class::Unknown if cooked.text.starts_with("structure/") => {
                let refusal = Diagnostic::error(span, "`STRUCTURE` is not supported");
                return Err(self.give_up(refusal.with_help("write it as a derived type, with `TYPE`")));
            }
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

    /// The grammar has one start, so a range of a text is parsed as what follows `RETURN`.
    fn expression(&self, cooked: &Cooked, range: std::ops::Range<usize>) -> Result<Expr, Diagnostic> {
        let mut tokens = Tokens { position: range.start, ..Tokens::new(cooked) };
        tokens.take(0, Token::Keyword(Keyword::Return));
        tokens.lex(range.len());
        match self.parse(&tokens)? {
            StatementKind::Action(Action::Return(Some(value))) => Ok(value),
            _ => Err(Diagnostic::error(cooked.span(range.start, range.end), "an expression must follow")
                .with_help("add one, or remove the clause")),
        }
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
        if let Token::Name(text) | Token::TypeName(text) = token {
            let kind = match (before, tokens.list.get(position + 1).map(|next| next.1)) {
                (Some(Token::Percent), _) => MentionKind::Keyword,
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
