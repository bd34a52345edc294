//! Tells a directive from the other things that follow `c$`: OpenMP's code, and prose.

use oxyc_ir::Class;
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;

use super::ast::{Construct, Ending};
use super::cook::Cooked;
use super::lexer::{Keyword, Token, Tokens, is_name_char};
use super::scan::is_assignment;

const FIRST_WORDS: &[&str] = &[
    "loop",
    "singlecopy",
    "multicopy",
    "local",
    "distribute",
    "broadcast",
    "copy",
    "start",
    "end",
    "host",
    "pure",
    "reduce",
];
const BLOCKS: &[&str] = &["parblock", "on"];
pub const PARTITIONS: &[&str] = &["split", "scatter"];
pub const MAPPINGS: &[&str] = &["rowwise", "colwise", "ring"];
pub const CLAUSES: &[&str] = &["reduce", "private", "independent"];

/// The word among these that `word` is, or is a slip of the pen for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let close = known.into_iter().filter(|known| known.len().abs_diff(word.len()) <= 2);
    let scored = close.map(|known| (strsim::osa_distance(word, known), known));
    let slips = scored.filter(|&(distance, known)| distance <= if known.len() > 5 { 2 } else { 1 });
    slips.min().map(|(_, known)| known)
}

/// The error for a word that is none of those that can stand in its place.
pub fn unknown_word(word: &str, span: Span, what: &str, known: &[&str]) -> Diagnostic {
    let help = match nearest(word, known.iter().copied()) {
        Some(meant) => format!("did you mean `{}`?", meant.to_uppercase()),
        None => format!("write one of {}", known.join(", ").to_uppercase()),
    };
    Diagnostic::error(span, format!("`{}` is not {what}", word.to_uppercase())).with_help(help)
}

/// The tokens of a directive, or `None` for a comment. A misspelt first word is their fault.
pub(super) fn classify(cooked: &Cooked, explicit: bool) -> Option<Tokens<'_>> {
    if !explicit && !is_directive(&cooked.text) {
        return None;
    }
    let mut tokens = Tokens::new(cooked);
    let first = known_word(&mut tokens, "a directive", FIRST_WORDS);
    let keyword = match first {
        Some("loop") if words(tokens.rest()).next() == Some("on") => {
            known_word(&mut tokens, "a place", &["on"]);
            Keyword::LoopOn
        }
        Some("loop") => Keyword::Loop,
        Some("singlecopy") => Keyword::Placement(Class::SingleCopy),
        Some("multicopy") => Keyword::Placement(Class::MultiCopy),
        Some("local") => Keyword::Placement(Class::Local),
        Some("distribute") => Keyword::Distribute,
        Some("broadcast") => Keyword::Broadcast,
        Some("copy") => Keyword::Copy,
        Some("reduce") => {
            // The word is also the first of a clause.
            tokens.position = cooked.text.len() - cooked.text.trim_start().len();
            Keyword::Reduce
        }
        Some("host") => Keyword::Host,
        Some("pure") => Keyword::Pure,
        Some(edge) => match (edge, known_word(&mut tokens, "a kind of block", BLOCKS)) {
            ("start", Some("on")) => Keyword::StartOn,
            ("start", Some(_)) => Keyword::StartParBlock,
            (_, Some("on")) => Keyword::End(Ending::Construct(Construct::On)),
            (_, Some(_)) => Keyword::End(Ending::Construct(Construct::ParBlock)),
            (_, None) => return Some(tokens),
        },
        None => return Some(tokens),
    };
    tokens.take(0, Token::Keyword(keyword));
    tokens.lex_rest();
    Some(tokens)
}

/// How the directive that starts with a keyword is written.
pub(super) fn form(keyword: Keyword) -> Option<&'static str> {
    Some(match keyword {
        Keyword::Loop => "LOOP SPLIT RING REDUCE(SUM: s) PRIVATE(w) INDEPENDENT",
        Keyword::LoopOn => "LOOP ON a(*,j) REDUCE(SUM: s)",
        Keyword::Placement(Class::Local) => "LOCAL a, b",
        Keyword::Placement(Class::SingleCopy) => "SINGLECOPY a(SPLIT RING), b(*, SCATTER(4) COLWISE)",
        Keyword::Placement(Class::MultiCopy) => "MULTICOPY a(SPLIT RING), b(*, SCATTER(4) COLWISE)",
        Keyword::Distribute => "DISTRIBUTE x(1:n), a(1:m,1:n)",
        Keyword::Broadcast => "BROADCAST a(k+1:n,k), t",
        Keyword::Copy => "COPY",
        Keyword::Reduce => "REDUCE(SUM: s, t)",
        Keyword::Host => "HOST plot, dump",
        Keyword::Pure => "PURE energy, force",
        Keyword::StartOn => "START ON a(*,k)",
        Keyword::StartParBlock => "START PARBLOCK",
        Keyword::End(Ending::Construct(Construct::On)) => "END ON",
        Keyword::End(Ending::Construct(Construct::ParBlock)) => "END PARBLOCK",
        _ => return None,
    })
}

/// Passes over the next word, and gives the known one that it is or is meant for.
fn known_word(tokens: &mut Tokens, what: &str, known: &[&'static str]) -> Option<&'static str> {
    let rest = tokens.rest().trim_start();
    let word = &rest[..rest.len() - rest.trim_start_matches(is_name_char).len()];
    let start = tokens.cooked.text.len() - rest.len();
    tokens.position = start + word.len();
    if word.is_empty() {
        let help = format!("write one of {}", known.join(", ").to_uppercase());
        let missing = Diagnostic::error(tokens.cooked.span(start, start), format!("{what} must follow"));
        tokens.fault.get_or_insert(missing.with_help(help));
        return None;
    }
    if !known.contains(&word) {
        tokens.fault.get_or_insert(unknown_word(
            word,
            tokens.cooked.span(start, tokens.position),
            what,
            known,
        ));
    }
    nearest(word, known.iter().copied())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name_char(c)).filter(|word| !word.is_empty())
}

/// Whether the text after a plain `c$` is a directive or a near miss.
pub(super) fn is_directive(text: &str) -> bool {
    if is_assignment(&text.replace(' ', ""))
        || !text.trim_start().starts_with(|c: char| c.is_ascii_lowercase())
    {
        return false;
    }
    let near = |word: &str, known: &[&'static str]| nearest(word, known.iter().copied());
    let all: Vec<&str> = words(text).collect();
    let is_ours =
        |word: &str| [PARTITIONS, MAPPINGS, CLAUSES].iter().any(|known| near(word, known).is_some());
    match near(all[0], FIRST_WORDS) {
        Some("start" | "end") => match all.get(1) {
            Some(&"on") => all[0] == "start" || all.len() == 2 || text.contains('('),
            Some(block) => block.starts_with("par") || near(block, &["parblock"]).is_some(),
            None => all[0] == "start",
        },
        Some("loop") if all[1..].iter().any(|word| is_ours(word)) => true,
        Some("loop") if all.get(1) == Some(&"on") => all.len() <= 3 || text.contains('('),
        Some("loop") => all[0] == "loop" && (all.len() == 1 || text.contains('(')),
        Some("copy") => all.len() == 1 || (all[0] == "copy" && text.contains('(')),
        Some("reduce") => all.len() > 2 && text.contains('(') && text.contains(':'),
        // The others take a list, and prose has words with nothing but blanks between them.
        Some(_) if !text.contains('(') => {
            let list = text.trim_start()[all[0].len()..].split(',');
            (all.len() > 1 || FIRST_WORDS.contains(&all[0]))
                && list.into_iter().all(|item| words(item).count() <= 1)
        }
        Some(_) => true,
        None => all.windows(2).any(|pair| PARTITIONS.contains(&pair[0]) && MAPPINGS.contains(&pair[1])),
    }
}
