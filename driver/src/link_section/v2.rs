//! Version 2, which holds statements as classified tokens, and no comments or text.
//!
//! After the version come the length of the body as 8 bytes, least first, the body, and the SHA-256 of all those.

use std::collections::{BTreeSet, HashMap};

use oxyc_frontend::tokens::{self, Kind};
use oxyc_ir::source::Original;
use oxyc_support::failure::Outcome;
use oxyc_support::originals;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::stored::{self, StoredFile};
use crate::arguments::Build;
use crate::flags::CodeFlags;
use crate::load::{self, Form, Includes, Loaded, SourceFile};

pub const VERSION: u8 = 2;

/// A kind is body as its place here.
const KINDS: [Kind; 8] = [
    Kind::Label,
    Kind::Keyword,
    Kind::Name,
    Kind::Constant,
    Kind::Symbol,
    Kind::String,
    Kind::Hollerith,
    Kind::Descriptors,
];

#[derive(Serialize, Deserialize)]
struct Body {
    /// The source, as the command line named it.
    name: String,
    source_bytes: u64,
    /// The folder that it was compiled in.
    folder: String,
    /// As a command line spells them.
    flags: Vec<String>,
    /// The name and checksum of each file that was read. The first is the one that includes the others.
    files: Vec<(String, String)>,
    /// The values of the tokens, sorted, each once.
    values: Vec<Vec<u8>>,
    /// Those of an included file stand in the place of its `INCLUDE`.
    statements: Vec<Statement>,
}

#[derive(Serialize, Deserialize)]
struct Statement {
    is_directive: bool,
    tokens: Vec<Token>,
}

#[derive(Serialize, Deserialize)]
struct Token {
    kind: u8,
    value: u32,
    file: u32,
    line: u32,
    column: u32,
}

/// The entry of a file that has been compiled by itself, with no errors.
pub fn encode(build: &Build, file: &SourceFile, loaded: &Loaded) -> Outcome<Vec<u8>> {
    let (own, statements) = load::tokenise(file, &loaded.includes)?;
    let all = || statements.iter().flat_map(|statement| &statement.tokens);
    let values = Vec::from_iter(BTreeSet::from_iter(all().map(|token| &token.value)));
    let read: HashMap<_, _> = loaded.sources.originals().map(|file| (&file.name, &file.checksum)).collect();
    let others = BTreeSet::from_iter(all().map(|token| &token.file).chain(read.keys().copied()));
    let names = Vec::from_iter([&own].into_iter().chain(others.into_iter().filter(|&name| *name != own)));
    let numbers: HashMap<_, _> = names.iter().copied().zip(0..).collect();
    let token = |token: &tokens::Token| Token {
        kind: KINDS.iter().position(|&kind| kind == token.kind).expect("each kind has a number") as u8,
        value: values.partition_point(|&value| *value < token.value) as u32,
        file: numbers[&token.file],
        line: token.line as u32,
        column: token.column as u32,
    };
    let statement = |each: &tokens::Statement| Statement {
        is_directive: each.is_directive,
        tokens: each.tokens.iter().map(token).collect(),
    };
    let checksum = |name| read.get(name).map_or(String::new(), |&checksum| checksum.clone());
    let body = Body {
        name: file.name.clone(),
        source_bytes: file.bytes.len() as u64,
        folder: originals::folder(&file.features),
        flags: stored::words(build),
        files: names.iter().map(|&name| (name.clone(), checksum(name))).collect(),
        statements: statements.iter().map(statement).collect(),
        values: values.into_iter().cloned().collect(),
    };
    Ok(framed(VERSION, &body))
}

/// A body between its version and length, and the checksum.
pub fn framed(version: u8, body: &impl Serialize) -> Vec<u8> {
    let body = postcard::to_stdvec(body).expect("an entry is plain data");
    let mut bytes = [&[version][..], &(body.len() as u64).to_le_bytes(), &body].concat();
    bytes.extend(Sha256::digest(&bytes));
    bytes
}

/// With what follows it.
pub fn unframed<T: DeserializeOwned>(bytes: &[u8]) -> Option<(T, &[u8])> {
    let (length, rest) = bytes.get(1..)?.split_first_chunk()?;
    let (body, rest) = rest.split_at_checked(u64::from_le_bytes(*length) as usize)?;
    let sum = Sha256::digest(&bytes[..bytes.len() - rest.len()]);
    let rest = rest.strip_prefix(&sum[..])?;
    Some((postcard::from_bytes(body).ok()?, rest))
}

pub fn decode(bytes: &[u8]) -> Option<(StoredFile, &[u8])> {
    let (body, rest): (Body, _) = unframed(bytes)?;

    let token = |token: &Token| {
        Some(tokens::Token {
            kind: *KINDS.get(usize::from(token.kind))?,
            value: body.values.get(token.value as usize)?.clone(),
            file: body.files.get(token.file as usize)?.0.clone(),
            line: token.line as usize,
            column: token.column as usize,
        })
    };
    let statement = |each: &Statement| {
        let tokens = each.tokens.iter().map(token).collect::<Option<_>>()?;
        Some(tokens::Statement { is_directive: each.is_directive, tokens })
    };
    let statements: Vec<_> = body.statements.iter().map(statement).collect::<Option<_>>()?;
    let build = stored::command(&body.flags);
    let flags = CodeFlags::of(&build);
    let original = |(name, checksum)| Original { name, folder: body.folder.clone(), checksum };
    let file = SourceFile {
        name: body.name,
        bytes: tokens::listing(&body.files.first()?.0, &statements),
        features: build
            .source
            .features
            .into_iter()
            .chain(tokens::LISTING_FEATURES.map(str::to_owned))
            .collect(),
        flags: flags.unit.clone(),
        originals: body.files.into_iter().map(original).collect(),
        form: Form::Listing,
    };
    let has_directives = statements.iter().any(|statement| statement.is_directive);
    let source_bytes = body.source_bytes as usize;
    Some((StoredFile { file, includes: Includes::new(), flags, has_directives, source_bytes }, rest))
}
