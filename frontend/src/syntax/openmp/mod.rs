//! Parses OpenMP's directives. Blanks mean nothing in them, so each word is the longest that may stand in its place.

mod words;

use std::ops::Range;

use oxyc_ir::diagnostic::Diagnostic;

use super::ast::{Expr, Name, OpenMp, OpenMpClause, Reach};
use super::cook::Cooked;
use super::directive::unknown_word;
use super::lexer::is_name_char;
use words::{LEAVES, LISTING, Leaf, NOT_BUILT, Operands};

type Parsed<T> = Result<T, Diagnostic>;

/// The text of such a directive starts with this.
const SENTINEL: &str = "omp";

pub(super) fn is_one(cooked: &Cooked) -> bool {
    cooked.text.trim_start().starts_with(SENTINEL)
}

/// `expression` parses a range of a text. An error in the clauses comes with the rest, which keeps the regions nested.
pub(super) fn parse(
    written: &Cooked,
    expression: &dyn Fn(&Cooked, Range<usize>) -> Parsed<Expr>,
) -> Result<OpenMp, Box<(Diagnostic, Option<OpenMp>)>> {
    let mut scanner = Scanner { cooked: &written.without_blanks(), position: SENTINEL.len(), expression };
    let (mut directive, leaves) = scanner.directive().map_err(|fault| (fault, None))?;
    match scanner.clauses(&mut directive, &leaves) {
        Ok(()) => Ok(directive),
        Err(fault) => Err((fault, Some(directive)).into()),
    }
}

struct Scanner<'c> {
    cooked: &'c Cooked,
    position: usize,
    expression: &'c dyn Fn(&Cooked, Range<usize>) -> Parsed<Expr>,
}

impl Scanner<'_> {
    fn rest(&self) -> &str {
        &self.cooked.text[self.position..]
    }

    fn name(&self, range: Range<usize>) -> Name {
        Name {
            text: self.cooked.text[range.clone()].to_owned(),
            span: self.cooked.span(range.start, range.end),
        }
    }

    fn error<T>(
        &self,
        range: Range<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Parsed<T> {
        Err(Diagnostic::error(self.cooked.span(range.start, range.end), message).with_help(help))
    }

    /// Passes over the longest of some words that comes next.
    fn word(&mut self, known: impl IntoIterator<Item = &'static str>) -> Option<&'static str> {
        let comes = |word: &&str| self.rest().starts_with(&word.replace(' ', ""));
        let word = known.into_iter().filter(comes).max_by_key(|word| word.len())?;
        self.position += word.replace(' ', "").len();
        Some(word)
    }

    fn leaf(&mut self, known: impl IntoIterator<Item = &'static str>) -> Option<&'static Leaf> {
        self.word(known).and_then(|word| LEAVES.iter().find(|leaf| leaf.name == word))
    }

    /// The error for what comes next, up to a blank or a mark of punctuation.
    fn unknown(&self, what: &str, known: &[&str]) -> Diagnostic {
        let length = self.rest().find(|c| !is_name_char(c)).unwrap_or(self.rest().len());
        let end = (self.position + length.max(1)).min(self.cooked.text.len());
        let end = self.cooked.gap_within(self.position, end).unwrap_or(end);
        let Name { text, span } = self.name(self.position..end);
        match text.is_empty() {
            true => Diagnostic::error(span, format!("{what} must follow")).with_help("remove the line"),
            false => unknown_word(&text, span, what, known),
        }
    }

    fn directive(&mut self) -> Parsed<(OpenMp, Vec<&'static Leaf>)> {
        let (start, is_end) = (self.position, self.word(["end"]).is_some());
        if let Some(name) = self.word(NOT_BUILT.iter().copied()) {
            let message = format!("OpenMP's `{}` is not built yet", name.to_uppercase());
            return self.error(start..self.position, message, "write the code without it");
        }
        let Some(first) = self.leaf(LEAVES.iter().map(|leaf| leaf.name)) else {
            let usual = ["parallel", "do", "sections", "single", "master", "critical", "atomic", "barrier"];
            return Err(self
                .unknown("a directive of OpenMP", &[&usual[..], &["threadprivate", "workshare"]].concat()));
        };
        let mut leaves = vec![first];
        while let Some(next) = self.leaf(leaves[leaves.len() - 1].combines.split_whitespace()) {
            leaves.push(next);
        }
        let directive = OpenMp {
            leaves: leaves.iter().map(|leaf| leaf.name).collect(),
            reach: if leaves.iter().any(|leaf| leaf.reach == Reach::Loop) {
                Reach::Loop
            } else {
                first.reach
            },
            is_end,
            clauses: Vec::new(),
            mentions: 0..0,
            span: self.cooked.full_span(),
        };
        Ok((directive, leaves))
    }

    fn clauses(&mut self, directive: &mut OpenMp, leaves: &[&'static Leaf]) -> Parsed<()> {
        self.cooked.fault.clone().map_or(Ok(()), Err)?;
        let (first, is_end, start) = (leaves[0], directive.is_end, SENTINEL.len());
        if first.name == "threadprivate" || self.rest().starts_with('(') && LISTING.contains(&first.name) {
            directive.clauses.push(self.clause(first.name, start)?);
        } else if first.name.starts_with("declare") {
            self.parentheses()?;
        }
        let mut known = Vec::from_iter(leaves.iter().flat_map(|leaf| leaf.clauses.split_whitespace()));
        known.retain(|word| !is_end || ["nowait", "copyprivate"].contains(word));
        while !self.rest().is_empty() {
            self.word([","]);
            let start = self.position;
            let Some(word) = self.word(known.iter().copied()) else {
                let what = format!("a clause of `{}{}`", if is_end { "END " } else { "" }, directive.name());
                let error = self.unknown(&what, &known);
                return Err(if known.is_empty() { error.with_help("remove it") } else { error });
            };
            directive.clauses.push(self.clause(word, start)?);
        }
        if directive.has("ordered")
            && ["depend", "doacross"].iter().any(|word| directive.clause(word).is_some())
        {
            directive.reach = Reach::Nothing;
        }
        Ok(())
    }

    /// Passes over any parentheses that come next, and gives what they hold.
    fn parentheses(&mut self) -> Parsed<Option<Range<usize>>> {
        let open = self.position;
        if !self.rest().starts_with('(') {
            return Ok(None);
        }
        let Some(close) = self.outermost(open + 1..self.cooked.text.len(), b')').next() else {
            return self.error(open..open + 1, "this parenthesis is never closed", "add a `)`");
        };
        self.position = close + 1;
        Ok(Some(open + 1..close))
    }

    /// Where a mark stands in a range, outside any inner parentheses.
    fn outermost(&self, range: Range<usize>, mark: u8) -> impl Iterator<Item = usize> {
        let mut depth = 0;
        range.filter(move |&at| {
            let (byte, before) = (self.cooked.text.as_bytes()[at], depth);
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            before == 0 && byte == mark
        })
    }

    fn split(&self, range: Range<usize>, mark: u8) -> Vec<Range<usize>> {
        let mut start = range.start;
        let part = |end: usize| std::mem::replace(&mut start, end + 1)..end;
        self.outermost(range.clone(), mark).chain([range.end]).map(part).collect()
    }

    /// What follows a clause's word, which is at `start`.
    fn clause(&mut self, word: &'static str, start: usize) -> Parsed<OpenMpClause> {
        let (operands, inside) = (words::operands(word), self.parentheses()?);
        let (whole, spelt) = (start..self.position, word.to_uppercase());
        let span = self.cooked.span(start, self.position);
        let mut clause = OpenMpClause { word, choice: None, names: Vec::new(), values: Vec::new(), span };
        let inside = match (operands, inside) {
            (Operands::None, Some(_)) => {
                return self.error(whole, format!("`{spelt}` takes no parentheses"), "remove them");
            }
            (_, None) if operands == Operands::None || word == "ordered" => return Ok(clause),
            (_, Some(inside)) if !inside.is_empty() => inside,
            _ => {
                return self.error(
                    whole,
                    format!("`{spelt}` needs something in parentheses"),
                    example(word, operands),
                );
            }
        };
        let parts = self.split(inside, b':');
        let (first, last) = (parts[0].clone(), parts[parts.len() - 1].clone());
        match operands {
            Operands::None | Operands::Any => {}
            Operands::Names => clause.names = self.names(last, false)?,
            Operands::Sections => clause.names = self.names(last, true)?,
            Operands::Stepped if self.cooked.text[first.clone()].contains('(') => {}
            Operands::Stepped => clause.names = self.names(first, false)?,
            Operands::Reduction if parts.len() != 2 => {
                return self.error(
                    whole,
                    format!("this is not how `{spelt}` is written"),
                    example(word, operands),
                );
            }
            Operands::Reduction => {
                // With one thread, a scan is the running total itself.
                let is_scan = self.cooked.text[first.clone()].starts_with("inscan,");
                let operator = self.split(first, b',').pop().filter(|_| !is_scan);
                clause.choice = operator.map(|operator| self.name(operator));
                clause.names = self.names(last, false)?;
            }
            Operands::Value => clause.values.push((self.expression)(self.cooked, last)?),
            Operands::Choice(known) => {
                let items = self.split(last, b',');
                let choice = self.name(items[0].clone());
                if !known.contains(&choice.text.as_str()) {
                    return Err(unknown_word(
                        &choice.text,
                        choice.span,
                        &format!("a kind of `{spelt}`"),
                        known,
                    ));
                }
                let values = items[1..].iter().map(|item| (self.expression)(self.cooked, item.clone()));
                (clause.choice, clause.values) = (Some(choice), values.collect::<Parsed<_>>()?);
            }
        }
        Ok(clause)
    }

    fn names(&self, list: Range<usize>, may_select: bool) -> Parsed<Vec<Name>> {
        let name = |item: Range<usize>| {
            let text = &self.cooked.text[item.clone()];
            let length = text.find(['(', '%']).filter(|_| may_select).unwrap_or(text.len());
            let bare =
                text.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')).unwrap_or(&text[..length]);
            match bare.starts_with(|c: char| c.is_ascii_lowercase()) && bare.chars().all(is_name_char) {
                true => Ok(self.name(item.start..item.start + length)),
                false => self.error(
                    item,
                    "a name is needed here",
                    "list whole variables, or blocks such as `/work/`",
                ),
            }
        };
        self.split(list, b',').into_iter().map(name).collect()
    }
}

fn example(word: &str, operands: Operands) -> String {
    let inside = match operands {
        Operands::Reduction => "+: s, t".to_owned(),
        Operands::Value => "n".to_owned(),
        Operands::Choice(known) => known[0].to_uppercase(),
        _ => "a, b".to_owned(),
    };
    format!("it is written like `{}({inside})`", word.to_uppercase())
}
