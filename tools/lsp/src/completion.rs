//! Completion: the words that can come next in a directive, and the names of the unit.

use std::collections::BTreeSet;

use lsp_types::{CompletionItem, CompletionItemKind};
use oxyc_frontend::SourceForm;
use oxyc_frontend::sema::{Entity, Referent, SymbolTable, Unit};

type Words = &'static [(&'static str, &'static str)];

const DIRECTIVES: Words = &[
    ("LOOP", "share out the iterations of the next DO"),
    ("SINGLECOPY", "distribute arrays; each element has one owner for good"),
    ("MULTICOPY", "distribute arrays; ownership moves to writers and readers"),
    ("LOCAL", "keep a copy of arrays on every PE"),
    ("DISTRIBUTE", "distribute SPLIT dimensions over run-time ranges"),
    ("BROADCAST", "give a section to every PE"),
    ("COPY", "make the next loop nest one redistribution"),
    ("START", "open a PARBLOCK or an ON block"),
    ("END", "close a PARBLOCK or an ON block"),
    ("REDUCE", "permit any order for a sum in the next DO: REDUCE(SUM: s)"),
    ("HOST", "run foreign routines on PE 0 alone, even under INDEPENDENT"),
    ("PURE", "let any PE call foreign routines that only compute"),
];
const PARTITIONS: Words =
    &[("SPLIT", "contiguous blocks"), ("SCATTER", "round robin; SCATTER(b) deals blocks of b")];
const MAPPINGS: Words = &[
    ("RING", "over all PEs"),
    ("ROWWISE", "over the rows of the torus"),
    ("COLWISE", "over the columns of the torus"),
];
const ON: Words = &[("ON", "where an element or section is held")];
const PARBLOCK: Words = &[("PARBLOCK", "one symbol handler for all the loops inside")];
const CLAUSES: Words = &[
    ("REDUCE", "permit any order for a sum: REDUCE(SUM: s)"),
    ("PRIVATE", "checked: each iteration writes what it reads of these"),
    ("INDEPENDENT", "checked: no iteration touches what another writes"),
];
const OPERATORS: Words = &[
    ("SUM", "add"),
    ("PRODUCT", "multiply"),
    ("MAX", "the greatest"),
    ("MIN", "the least"),
    ("AND", "all true"),
    ("OR", "any true"),
    ("XOR", "an odd number true"),
    ("IAND", "the bits that all have"),
    ("IOR", "the bits that any has"),
    ("IEOR", "the bits that an odd number have"),
    ("EQV", "an even number false"),
    ("NEQV", "an odd number true"),
    ("MAXLOC", "the greatest value and its indices"),
    ("MINLOC", "the least value and its indices"),
];

enum Next {
    Words(Vec<Words>),
    Arrays,
    Variables,
    Procedures,
    Names,
}

/// `before` is the text up to the cursor.
pub fn complete(before: &str, form: SourceForm, unit: Option<(&SymbolTable, &Unit)>) -> Vec<CompletionItem> {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let (directive, is_comment) = match form {
        SourceForm::Fixed => (directive_so_far(before), line.starts_with(['c', 'C', '*'])),
        SourceForm::Free => (free_directive_so_far(before), false),
    };
    let next = match directive {
        Some(text) if !text.contains('!') => next_in_directive(&text),
        None if !is_comment && !line.contains('!') => Next::Names,
        _ => return Vec::new(),
    };
    if let Next::Words(lists) = next {
        let item = |&(word, meaning): &(&str, &str)| CompletionItem {
            kind: Some(CompletionItemKind::KEYWORD),
            ..CompletionItem::new_simple(word.to_owned(), meaning.to_owned())
        };
        return lists.into_iter().flatten().map(item).collect();
    }
    let Some((symbols, unit)) = unit else { return Vec::new() };
    let names = unit.occurrences.iter().filter_map(|each| {
        let Referent::Symbol(id) = each.referent else { return None };
        let symbol = &symbols[id];
        let is_procedure = matches!(symbol.entity, Entity::Procedure);
        let fits = match next {
            _ if matches!(symbol.entity, Entity::CommonBlock) => false,
            Next::Arrays => symbol.rank > 0,
            Next::Variables => !is_procedure,
            Next::Procedures => is_procedure,
            _ => true,
        };
        fits.then_some((&symbol.name, is_procedure))
    });
    let item = |(name, is_procedure): (&String, bool)| CompletionItem {
        label: name.clone(),
        kind: Some(if is_procedure { CompletionItemKind::FUNCTION } else { CompletionItemKind::VARIABLE }),
        ..Default::default()
    };
    names.collect::<BTreeSet<_>>().into_iter().map(item).collect()
}

/// The directive that the text ends in, in lower case and with its continuation lines joined.
fn directive_so_far(before: &str) -> Option<String> {
    let mut text = String::new();
    for (back, line) in before.rsplit('\n').enumerate() {
        let line = line.to_lowercase();
        let rest = line.strip_prefix(['c', '*', '!'])?.strip_prefix('$')?;
        let rest = rest.strip_prefix("oxy").unwrap_or(rest);
        let rest = if back == 0 { rest } else { rest.split('!').next()? };
        match rest.strip_prefix('&') {
            Some(continued) => text = format!(" {continued}{text}"),
            None => return rest.starts_with([' ', '\t']).then(|| format!("{rest}{text}")),
        }
    }
    None
}

/// The same in free form, where a line's last `&` continues it.
fn free_directive_so_far(before: &str) -> Option<String> {
    let words = |line: &str| {
        let line = line.trim_start().to_lowercase();
        let rest = line.strip_prefix("!$oxy").or(line.strip_prefix("!$"))?;
        rest.starts_with([' ', '\t', '&']).then(|| rest.trim_start().trim_start_matches('&').to_owned())
    };
    let mut lines = before.rsplit('\n');
    let last = words(lines.next()?)?;
    let continued = |line| Some(words(line)?.split('!').next()?.trim_end().strip_suffix('&')?.to_owned());
    Some(lines.map_while(continued).fold(last, |text, earlier| format!("{earlier} {text}")))
}

fn next_in_directive(text: &str) -> Next {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    // Leave out the word that is being typed, and whatever stands in closed parentheses.
    let mut levels = vec![String::new()];
    for c in text.trim_end_matches(is_word).chars() {
        match (c, levels.len()) {
            ('(', _) => levels.push(String::new()),
            (')', 2..) => drop(levels.pop()),
            _ => levels.last_mut().into_iter().for_each(|level| level.push(c)),
        }
    }
    let outer: Vec<&str> = levels[0].split(|c| !is_word(c)).filter(|word| !word.is_empty()).collect();
    let inner = levels.get(1).map(|level| level.rsplit(',').next().unwrap_or_default().trim());
    match (&outer[..], inner) {
        ([], _) => Next::Words(vec![DIRECTIVES]),
        (["start" | "end"], _) => Next::Words(vec![PARBLOCK, ON]),
        (["loop"], _) => Next::Words(vec![PARTITIONS, ON]),
        (["loop", "split" | "scatter"], None) => Next::Words(vec![MAPPINGS]),
        (["loop" | "start", "on"], None) => Next::Arrays,
        ([.., "reduce"], Some(_)) if !levels[1].contains(':') => Next::Words(vec![OPERATORS]),
        (["loop", ..], None) => Next::Words(vec![CLAUSES]),
        (["singlecopy" | "multicopy", ..], Some("")) => Next::Words(vec![PARTITIONS]),
        (["singlecopy" | "multicopy", ..], Some("split" | "scatter")) if levels.len() == 2 => {
            Next::Words(vec![MAPPINGS])
        }
        (["singlecopy" | "multicopy" | "local" | "distribute", ..], None) => Next::Arrays,
        (["host" | "pure", ..], _) => Next::Procedures,
        (["loop" | "reduce" | "start" | "broadcast" | "distribute", ..], _) => Next::Variables,
        _ => Next::Words(Vec::new()),
    }
}

#[cfg(test)]
mod tests {
    use oxyc_frontend::SourceForm;

    fn offered_in(form: SourceForm, before: &str) -> String {
        super::complete(before, form, None).into_iter().map(|item| item.label).collect::<Vec<_>>().join(" ")
    }

    fn offered(before: &str) -> String {
        offered_in(SourceForm::Fixed, before)
    }

    #[test]
    fn a_directive_in_free_form_is_indented_and_continued() {
        let offered = |before| offered_in(SourceForm::Free, before);
        assert_eq!(offered("  !$oxy COPY\n  !$ loop "), "SPLIT SCATTER ON");
        assert_eq!(offered("  !$oxy LOOP SPLIT & ! rows\r\n  !$oxy & "), "RING ROWWISE COLWISE");
        assert_eq!(offered("  !$omp loop "), "");
    }

    #[test]
    fn the_words_follow_the_grammar() {
        assert!(offered("c$    LO").starts_with("LOOP SINGLECOPY"));
        assert_eq!(offered("      x = 1\r\nc$oxy loop "), "SPLIT SCATTER ON");
        assert_eq!(offered("!$\tLOOP SCATTER(4) R"), "RING ROWWISE COLWISE");
        assert_eq!(offered("c$    LOOP SPLIT RING REDUCE(SUM: s) "), "REDUCE PRIVATE INDEPENDENT");
        assert!(offered("c$    LOOP SPLIT RING ! rows\nc$&   REDUCE(").starts_with("SUM PRODUCT"));
        assert_eq!(offered("c$    SINGLECOPY a(SPLIT RING), b(*, "), "SPLIT SCATTER");
        assert_eq!(offered("c$    SINGLECOPY a(SCATTER(2) "), "RING ROWWISE COLWISE");
        assert!(offered("c$    REDUCE(").starts_with("SUM PRODUCT"));
        assert!(offered("c$    PU").ends_with("HOST PURE"));
        assert_eq!(offered("c$    END "), "PARBLOCK ON");
    }

    #[test]
    fn comments_and_openmp_get_nothing() {
        assert_eq!(offered("c$omp parallel "), "");
        assert_eq!(offered("c     loop "), "");
        assert_eq!(offered("c$    LOOP ! "), "");
    }
}
