//! Module files. One holds the declarations that a user of the module needs, as fixed-form Fortran.
//!
//! It has no comments, positions, executable statements or local variables, so it changes only with the interface.
//! Its first line gives the version, and the flags that change what the declarations mean.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::options::{Options, SourceForm};
use crate::syntax::ast::{Construct, Declaration, Ending, ExprKind, ListItem, Opening, StatementKind};
use crate::syntax::tokens::{self, Kind};

const MARK: &str = "! oxyc module file, version ";
/// Starts the last line, which names the module files that this one needs.
pub const USES: &str = "! uses ";
const VERSION: &str = "1";

type Switch = fn(&mut Options) -> &mut bool;

const FLAGS: [(&str, Switch); 5] = [
    ("-fdefault-real-8", |options| &mut options.default_real_8),
    ("-fdefault-integer-8", |options| &mut options.default_integer_8),
    ("-freal-4-real-8", |options| &mut options.real_4_is_8),
    ("-fimplicit-none", |options| &mut options.implicit_none),
    ("-fno-align-commons", |options| &mut options.packed_commons),
];

pub fn name(module: &str) -> String {
    if module.contains('$') { format!("{}.smod", module.replace('$', "@")) } else { format!("{module}.mod") }
}

/// How a module file is to be read. The error completes a sentence about the file.
pub fn options(bytes: &[u8]) -> Result<Options, &'static str> {
    let line = String::from_utf8_lossy(bytes.split(|&byte| byte == b'\n').next().unwrap_or_default());
    let mut words = line.strip_prefix(MARK).ok_or("neither oxyc nor gfortran wrote")?.split_whitespace();
    if words.next() != Some(VERSION) {
        return Err("comes from a later version of oxyc");
    }
    let mut options = Options {
        form: Some(SourceForm::Fixed),
        line_length: None,
        backslash: true,
        one_image: true,
        ..Options::default()
    };
    for word in words {
        let (_, switch) = FLAGS.iter().find(|(flag, _)| *flag == word).ok_or("is damaged")?;
        *switch(&mut options) = true;
    }
    Ok(options)
}

/// Takes a file's statements in order, and gathers its modules' files.
#[derive(Default)]
pub struct Writer {
    /// Each module's name and statements.
    modules: Vec<(String, Vec<tokens::Statement>)>,
    /// Those of them that declare separate procedures.
    extensible: HashSet<String>,
    /// The files that each needs.
    uses: HashMap<String, BTreeSet<String>>,
    /// What is open, outermost first.
    open: Vec<Open>,
    /// The statements of the module procedure in hand. With each go the names that it declares, unless it is needed anyway.
    procedure: Vec<(tokens::Statement, Option<Vec<String>>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Open {
    Module,
    /// One that the module contains.
    Procedure,
    /// A type, an interface block or an enumeration, or a body in an interface block.
    Definition,
    /// Another unit, an internal procedure or a construct, or anything in one of those.
    Hidden,
}

impl Writer {
    pub fn statement(&mut self, kind: &StatementKind, statement: &tokens::Statement) {
        let outer = self.open.last().copied();
        let opened = match (kind, outer) {
            (StatementKind::Header(header), None) if let Some(name) = header.module_name() => {
                self.modules.push((name, Vec::new()));
                Some(Open::Module)
            }
            (StatementKind::Header(_), Some(Open::Module)) => Some(Open::Procedure),
            (StatementKind::Header(header), Some(Open::Definition)) => {
                self.extensible
                    .extend(self.modules.last().filter(|_| header.prefixes.module).map(|own| own.0.clone()));
                Some(Open::Definition)
            }
            (StatementKind::Header(_), _) => Some(Open::Hidden),
            (StatementKind::Open(_, Opening::Block), _) => Some(Open::Hidden),
            (
                StatementKind::Declaration(
                    Declaration::Type(_) | Declaration::Interface(_) | Declaration::Enum(_),
                ),
                _,
            ) => Some(if outer.is_none_or(|outer| outer == Open::Hidden) {
                Open::Hidden
            } else {
                Open::Definition
            }),
            _ => None,
        };
        self.open.extend(opened);
        let ends = match kind {
            StatementKind::End(Ending::Construct(construct), _) => *construct == Construct::Block,
            kind => matches!(kind, StatementKind::End(..)),
        };
        let place = self.open.last().copied().unwrap_or(Open::Hidden);
        let is_declaration = matches!(
            kind,
            StatementKind::Header(_) | StatementKind::Declaration(_) | StatementKind::Member(_)
        );
        let is_contains = matches!(kind, StatementKind::Contains) && place != Open::Procedure;
        if place != Open::Hidden && (is_declaration || is_contains || ends) {
            let used = match kind {
                StatementKind::Declaration(Declaration::Use(used)) => Some(used.module.clone()),
                StatementKind::Header(header) => header.parent_name(),
                _ => None,
            };
            if let Some((used, (module, _))) = used.zip(self.modules.last()) {
                self.uses.entry(module.clone()).or_default().insert(name(&used.text));
            }
            let declared = declared(kind).filter(|_| place == Open::Procedure);
            self.procedure.push((statement.clone(), declared));
        }
        if ends {
            self.open.pop();
        }
        if !self.open.contains(&Open::Procedure) {
            let needed = needed(std::mem::take(&mut self.procedure));
            self.modules
                .last_mut()
                .into_iter()
                .zip([needed])
                .for_each(|((_, all), needed)| all.extend(needed));
        }
    }

    /// The name and contents of each file.
    pub fn finish(self, options: &Options) -> Vec<(String, Vec<u8>)> {
        let mut options = options.clone();
        let flags = FLAGS.iter().filter(|(_, switch)| *switch(&mut options));
        let heading: String = flags.map(|(flag, _)| format!(" {flag}")).collect();
        let file = |(module, statements): (String, Vec<tokens::Statement>)| {
            let mut text = format!("{MARK}{VERSION}{heading}\n").into_bytes();
            statements.iter().for_each(|statement| text.extend(tokens::plain_line(statement)));
            if let Some(uses) = self.uses.get(&module) {
                text.extend(format!("{USES}{}\n", Vec::from_iter(uses.clone()).join(" ")).bytes());
            }
            // Build tools expect this second file of gfortran's.
            let is_extensible = self.extensible.contains(&module) && !module.contains('$');
            let second = is_extensible.then(|| (format!("{module}.smod"), text.clone()));
            [(name(&module), text)].into_iter().chain(second)
        };
        self.modules.into_iter().flat_map(file).collect()
    }
}

/// The names that a statement says something of, if it matters only for those.
fn declared(kind: &StatementKind) -> Option<Vec<String>> {
    let StatementKind::Declaration(declaration) = kind else { return None };
    let mut names = Vec::new();
    match declaration {
        Declaration::Typed(_, _, entities) => {
            names.extend(entities.iter().map(|entity| &entity.declarator.name))
        }
        Declaration::Attribute(_, items) | Declaration::Common(items) => {
            names.extend(items.iter().map(|item| match item {
                ListItem::Group(name) => name,
                ListItem::Member(member) => &member.name,
            }))
        }
        Declaration::Parameter(items) => {
            let keywords = items.iter().map(|item| &item.kind);
            names.extend(keywords.filter_map(|kind| match kind {
                ExprKind::Keyword(name, _) => Some(name),
                _ => None,
            }))
        }
        Declaration::Namelist(_) | Declaration::Equivalence(_) => {}
        _ => return None,
    }
    Some(names.into_iter().map(|name| name.text.clone()).collect())
}

/// Those of a procedure's statements that bear on its dummies and its result.
fn needed(statements: Vec<(tokens::Statement, Option<Vec<String>>)>) -> Vec<tokens::Statement> {
    let mut is_kept = vec![false; statements.len()];
    let mut names: HashSet<&[u8]> = HashSet::new();
    let is_needed = |declared: &Option<Vec<String>>, names: &HashSet<&[u8]>| {
        declared.as_ref().is_none_or(|declared| declared.iter().any(|name| names.contains(name.as_bytes())))
    };
    while let Some(next) =
        (0..statements.len()).find(|&at| !is_kept[at] && is_needed(&statements[at].1, &names))
    {
        is_kept[next] = true;
        for token in &statements[next].0.tokens {
            match token.kind {
                Kind::Name => names.extend([&token.value[..]]),
                // The kind of `1.0_wp`.
                Kind::Constant => names.extend(token.value.splitn(2, |&byte| byte == b'_').nth(1)),
                _ => {}
            }
        }
    }
    statements
        .into_iter()
        .zip(is_kept)
        .filter(|(_, is_kept)| *is_kept)
        .map(|((statement, _), _)| statement)
        .collect()
}
