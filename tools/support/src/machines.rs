//! Machine files: the built-in ones, and a user's own.

use std::path::Path;

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{FileId, Sources, Span};
use oxyc_runtime::machine::{Machine, Mistake};
use toml::de::{DeTable, DeValue};

use crate::failure::{Failure, Outcome};
use crate::terminal;

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../machines/", $name, ".toml")))),*] };
}

pub const BUILT_IN: [(&str, &str); 7] = built_in!("ap1000", "sc256", "iwarp", "k9", "music", "gh", "cluster");

pub struct Model {
    pub machine: Machine,
    /// What the runtime builds the same machine from.
    pub settings: Vec<(String, String)>,
}

/// The machine that `--machine` names: `NAME` or `FILE`, either with an optional `:q=NUMBER`.
pub fn load(argument: &str) -> Outcome<Model> {
    let (name, q) = argument.rsplit_once(":q=").map_or((argument, None), |(name, q)| (name, Some(q)));
    let text = match BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
        Some((_, text)) => text.as_bytes().to_vec(),
        None if name.contains(['.', '/']) || Path::new(name).is_file() => {
            std::fs::read(name).map_err(Failure::io("read", name))?
        }
        None => {
            let known = BUILT_IN.map(|(name, _)| name).join(", ");
            return Err(Failure::Usage(format!(
                "unknown machine `{name}`; give one of {known}, or a FILE.toml"
            )));
        }
    };
    let mut sources = Sources::default();
    let file = sources.add(name.to_owned(), text);
    let mut model = parse(sources.text(file), file).map_err(|diagnostic| {
        terminal::show(&sources, &diagnostic);
        Failure::Diagnosed
    })?;
    if let Some(q) = q {
        model.settings.push(("network.q".to_owned(), q.to_owned()));
        model.machine = Machine::from_settings(&model.settings).map_err(|_| {
            Failure::Usage(format!("in --machine {argument}, q must be a number that is not negative"))
        })?;
    }
    Ok(model)
}

/// A key of the file with its tables' names in front, and where it and its value stand.
struct Entry {
    key: String,
    value: String,
    key_span: Span,
    value_span: Span,
}

fn span(file: FileId, range: std::ops::Range<usize>) -> Span {
    // An empty span at a file's start would mean no place at all.
    Span { file, start: range.start as u32, end: range.end.max(1) as u32 }
}

fn flatten(table: &DeTable, prefix: &str, file: FileId, entries: &mut Vec<Entry>) {
    for (name, item) in table {
        let key = format!("{prefix}{}", name.get_ref());
        let value = match item.get_ref() {
            DeValue::Table(inner) => {
                flatten(inner, &format!("{key}."), file, entries);
                continue;
            }
            DeValue::String(text) => format!("\"{text}\""),
            DeValue::Boolean(truth) => truth.to_string(),
            DeValue::Float(number) => number.as_str().to_owned(),
            DeValue::Integer(number) => {
                i128::from_str_radix(number.as_str(), number.radix()).unwrap_or(i128::MAX).to_string()
            }
            other => other.type_str().to_owned(),
        };
        entries.push(Entry {
            key,
            value,
            key_span: span(file, name.span()),
            value_span: span(file, item.span()),
        });
    }
}

fn parse(text: &str, file: FileId) -> Result<Model, Diagnostic> {
    let table = DeTable::parse(text).map_err(|error| {
        Diagnostic::error(
            span(file, error.span().unwrap_or_default()),
            format!("this is not TOML: {}", error.message()),
        )
    })?;
    let mut entries = Vec::new();
    flatten(table.get_ref(), "", file, &mut entries);
    let settings: Vec<_> = entries.iter().map(|entry| (entry.key.clone(), entry.value.clone())).collect();
    let entry =
        |key: &str| entries.iter().find(|entry| entry.key == key).expect("the mistake is in an entry");
    let machine = Machine::from_settings(&settings).map_err(|mistake| match mistake {
        Mistake::Invalid { key, must_be } => {
            Diagnostic::error(entry(&key).value_span, format!("`{key}` must be {must_be}"))
        }
        Mistake::Unknown { key, known } => {
            let nearest = known.iter().min_by_key(|known| strsim::damerau_levenshtein(known, &key));
            Diagnostic::error(entry(&key).key_span, format!("a machine has no key `{key}`"))
                .with_help(format!("the nearest is `{}`", nearest.expect("there are keys")))
        }
        Mistake::Missing { key } => {
            let header = key.split_once('.').and_then(|(name, _)| table.get_ref().get_key_value(name));
            let place = span(file, header.map_or(0..0, |(name, _)| name.span()));
            Diagnostic::error(place, format!("the machine needs a value for `{key}`"))
        }
    })?;
    Ok(Model { machine, settings })
}
