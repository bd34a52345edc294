//! The objects that a link takes: those named, and the members of archives that they need.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use object::{Object as _, ObjectKind, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use oxyc_support::failure::{Failure, Outcome};

use crate::archives::{self, Library};
use crate::arguments::Build;
use crate::link_section::{self, StoredFile};

/// Parts of the names of the system's functions that give memory, or keep an address themselves.
const KEEPING_FUNCTIONS: &[&str] =
    &["alloc", "memalign", "mmap", "_Znw", "_Zna", "setvbuf", "setbuf", "memopen", "aio_", "pthread_"];

pub struct Object {
    /// A path, or `archive(member)`.
    pub name: String,
    /// The path, if it was named on the command line.
    pub path: Option<PathBuf>,
    pub defines: HashSet<String>,
    /// What it refers to and does not define, `COMMON` blocks without data included.
    pub needs: HashSet<String>,
    /// Those of its needs that are no `COMMON` blocks, so that other code must define them.
    pub undefined: HashSet<String>,
    /// Whether its code may keep the address of an argument after a call.
    pub keeps_addresses: bool,
    /// The size of its `COMMON` blocks without data.
    pub common_bytes: u64,
    /// Empty if `oxyc` did not compile it.
    pub stored_files: Vec<StoredFile>,
}

#[derive(Default)]
pub struct Objects {
    pub taken: Vec<Object>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
    /// Whether there are libraries that were not looked into, which may refer to anything.
    pub opaque: bool,
}

impl Objects {
    /// `defines` and `needs` are the symbols of the sources on the command line.
    pub fn gather(
        build: &Build,
        paths: &[&Path],
        defines: &HashSet<String>,
        needs: &HashSet<String>,
    ) -> Outcome<Objects> {
        let mut objects = Objects::default();
        let mut members = Vec::new();
        paths.iter().try_for_each(|path| objects.read(path, &mut members))?;
        for library in archives::libraries(build) {
            match library {
                Library::Archive(path) | Library::Shared(path) => objects.read(&path, &mut members)?,
                Library::NotFound => objects.opaque = true,
                Library::System => {}
            }
        }
        objects.take_needed(members, defines.clone(), needs);
        Ok(objects)
    }

    /// Takes the first member that defines a symbol which is needed and not defined, until there is none.
    fn take_needed(&mut self, members: Vec<Object>, mut defined: HashSet<String>, needs: &HashSet<String>) {
        let mut definers: HashMap<String, Vec<usize>> = HashMap::new();
        for (position, member) in members.iter().enumerate() {
            member.defines.iter().for_each(|name| definers.entry(name.clone()).or_default().push(position));
        }
        let mut members: Vec<_> = members.into_iter().map(Some).collect();
        // Each member that is asked for, with the symbol.
        let mut wanted = BTreeSet::new();
        let mut ask = |wanted: &mut BTreeSet<_>, name: &str| {
            wanted.extend(
                definers.remove(name).into_iter().flatten().map(|position| (position, name.to_owned())),
            );
        };
        needs.iter().map(String::as_str).chain(["main"]).for_each(|name| ask(&mut wanted, name));
        let mut counted = 0;
        loop {
            for object in &self.taken[counted..] {
                defined.extend(object.defines.iter().cloned());
                object.needs.iter().for_each(|name| ask(&mut wanted, name));
            }
            counted = self.taken.len();
            let Some((position, name)) = wanted.pop_first() else { return };
            self.taken.extend(members[position].take_if(|_| !defined.contains(&name)));
        }
    }

    fn read(&mut self, path: &Path, members: &mut Vec<Object>) -> Outcome {
        let bytes = fs::read(path).map_err(Failure::io("read", path))?;
        self.files.push(path.to_owned());
        let name = path.display().to_string();
        let is_archive = archives::members(path, &bytes, |member, bytes| {
            parse(format!("{name}({member})"), bytes).map(|object| members.extend(object))
        })?;
        if !is_archive {
            match parse(name, &bytes)? {
                Some(object) => self.taken.push(Object { path: Some(path.to_owned()), ..object }),
                None => self.opaque = true,
            }
        }
        Ok(())
    }

    pub fn stored_files(&self) -> impl Iterator<Item = &StoredFile> + Clone {
        self.taken.iter().flat_map(|object| &object.stored_files)
    }
}

/// Fortran 77 has no pointers, and other code needs static data or the heap to put one in.
fn keeps_addresses(file: &object::File, needs: &HashSet<String>) -> bool {
    let mut sources = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::File).peekable();
    let is_fixed_form =
        |name: &str| [".f", ".for", ".ftn", ".f77"].iter().any(|end| name.to_lowercase().ends_with(end));
    if sources.peek().is_some() && sources.all(|symbol| symbol.name().is_ok_and(is_fixed_form)) {
        return false;
    }
    let is_variable = |kind| {
        matches!(
            kind,
            SectionKind::Data
                | SectionKind::UninitializedData
                | SectionKind::Tls
                | SectionKind::UninitializedTls
        )
    };
    let stores = |name: &String| KEEPING_FUNCTIONS.iter().any(|part| name.contains(part));
    file.sections().any(|section| is_variable(section.kind()) && section.size() >= 8)
        || file.symbols().any(|symbol| symbol.is_common())
        || needs.iter().any(stores)
}

/// `None` for what is neither an object nor a shared library, such as a linker script.
fn parse(name: String, bytes: &[u8]) -> Outcome<Option<Object>> {
    let Some(file) = object::File::parse(bytes)
        .ok()
        .filter(|file| matches!(file.kind(), ObjectKind::Relocatable | ObjectKind::Dynamic))
    else {
        return Ok(None);
    };
    let is_shared = file.kind() == ObjectKind::Dynamic;
    let (mut defines, mut needs) = (HashSet::new(), HashSet::new());
    for symbol in
        if is_shared { file.dynamic_symbols() } else { file.symbols() }.filter(|symbol| symbol.is_global())
    {
        let list = if symbol.is_undefined() || symbol.is_common() { &mut needs } else { &mut defines };
        list.extend(symbol.name().ok().map(str::to_owned));
    }
    // A shared library brings what it needs with it.
    let undefined = file.symbols().filter(|symbol| symbol.is_undefined() && !is_shared);
    let undefined = undefined.filter_map(|symbol| symbol.name().ok().map(str::to_owned)).collect();
    let common_bytes = file.symbols().filter(|symbol| symbol.is_common()).map(|symbol| symbol.size()).sum();
    let mut stored_files = Vec::new();
    // `ld -r` keeps sections apart whose flags differ.
    for section in file.sections().filter(|section| section.name() == Ok(link_section::NAME)) {
        let decoded = section.data().map_err(|_| "is damaged").and_then(link_section::decode_all);
        stored_files
            .extend(decoded.map_err(|fault| Failure::Error(format!("{name} {fault}; compile it again")))?);
    }
    let keeps_addresses = is_shared || keeps_addresses(&file, &needs);
    Ok(Some(Object {
        name,
        path: None,
        defines,
        needs,
        undefined,
        keeps_addresses,
        common_bytes,
        stored_files,
    }))
}
