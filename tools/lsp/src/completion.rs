//! Completion: the words that can come next in a directive, the names that a unit sees, and the parts of an object.

use std::collections::BTreeSet;

use lsp_types::{CompletionItem, CompletionItemKind};
use oxyc_frontend::SourceForm;
use oxyc_frontend::sema::{Entity, Referent, ScopeKind, SymbolId, SymbolTable, Unit};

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
    let mentioned = unit.occurrences.iter().filter_map(|each| {
        let Referent::Symbol(id) = each.referent else { return None };
        (symbols[symbols[id].scope].kind != ScopeKind::Type).then(|| (symbols[id].name.as_str(), id))
    });
    let visible = symbols.visible(unit.scope).filter(|&scope| scope != SymbolTable::GLOBAL);
    let known: Vec<_> = visible.flat_map(|scope| symbols.names(scope)).chain(mentioned).collect();
    let item = |(name, is_procedure): (&str, bool)| CompletionItem {
        label: name.to_owned(),
        kind: Some(if is_procedure { CompletionItemKind::FUNCTION } else { CompletionItemKind::VARIABLE }),
        ..Default::default()
    };
    if let Some(path) = selected(line) {
        return parts(symbols, &known, &path).unwrap_or_default().into_iter().map(item).collect();
    }
    let names = known.iter().filter_map(|&(name, id)| {
        let symbol = &symbols[id];
        let is_procedure = matches!(symbol.entity, Entity::Procedure | Entity::Generic(_));
        let fits = match next {
            _ if matches!(symbol.entity, Entity::CommonBlock) || name.contains('(') => false,
            Next::Arrays => symbol.rank > 0,
            Next::Variables => !is_procedure,
            Next::Procedures => is_procedure,
            _ => true,
        };
        fits.then_some((name, is_procedure))
    });
    names.collect::<BTreeSet<_>>().into_iter().map(item).collect()
}

/// The names in a text that ends as `a(i)%b%` does, with or without the start of one more.
fn selected(line: &str) -> Option<Vec<String>> {
    let mut rest = line.trim_end_matches(is_word).trim_end().strip_suffix('%')?;
    let mut path = Vec::new();
    loop {
        let mut depth = 0;
        rest = rest.trim_end_matches(|c: char| {
            depth += i32::from(c == ')') - i32::from(c == '(' && depth > 0);
            depth > 0 || c == ' ' || c == '('
        });
        let before = rest.trim_end_matches(is_word);
        path.insert(0, rest[before.len()..].to_lowercase());
        let Some(outer) = before.trim_end().strip_suffix('%') else { return Some(path) };
        rest = outer;
    }
}

/// The components and bindings of what a path selects, each with whether it is a binding.
fn parts<'s>(
    symbols: &'s SymbolTable,
    known: &[(&str, SymbolId)],
    path: &[String],
) -> Option<BTreeSet<(&'s str, bool)>> {
    let components = |ty| symbols.ancestors(ty).flat_map(|ty| symbols.components(ty)).map(|&id| &symbols[id]);
    let mut ty = symbols[known.iter().find(|(name, _)| *name == path[0])?.1].variable()?.ty;
    for name in &path[1..] {
        ty = components(ty).find(|component| component.name == *name)?.variable()?.ty;
    }
    let derived = symbols.derived(ty)?;
    let bound = derived
        .bindings
        .iter()
        .map(|binding| &binding.name)
        .chain(derived.generics.iter().map(|each| &each.0));
    let bound = bound.filter(|name| !name.contains('(')).map(|name| (name.as_str(), true));
    Some(components(ty).map(|component| (component.name.as_str(), false)).chain(bound).collect())
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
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
