//! The files that the editor has open and those on disk, and which of them make one program.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use lsp_types::{TextDocumentContentChangeEvent, Url};
use oxyc_frontend::Options;
use oxyc_frontend::sema::{self, Entity, Referent, Role, SymbolTable, UnitKind};
use oxyc_ir::source::Sources;
use oxyc_support::extensions;
use walkdir::WalkDir;

use crate::guard::guarded;
use crate::parts::{self, Part};
use crate::positions::Lines;

/// A folder is searched for sources up to this many entries.
const MOST_ENTRIES: usize = 50_000;

pub struct Document {
    pub uri: Url,
    pub version: i32,
    pub text: String,
}

/// What one file defines and uses, or all files of a program.
#[derive(Default)]
pub struct Indexed {
    pub sources: Sources,
    pub resolved: sema::File,
    parts: OnceLock<Vec<Part>>,
    /// Its procedures, and the `COMMON` blocks of its `BLOCK DATA`.
    defines: BTreeSet<String>,
    needs: BTreeSet<String>,
    /// When it and each file that it includes were last written.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
}

#[derive(Default)]
pub struct Workspace {
    pub roots: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub options: Options,
    pub open: BTreeMap<PathBuf, Document>,
    pub indexed: BTreeMap<PathBuf, Arc<Indexed>>,
    on_disk: BTreeSet<PathBuf>,
}

/// The name under which a document is compiled. One that is no file goes by its URI.
pub fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file").unwrap_or_else(|| uri.as_str().into())
}

fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|file| file.modified()).ok()
}

/// Without `.` and `..`, as an editor would name it.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !tidied.pop() {
            tidied.push(part);
        }
    }
    tidied
}

impl Indexed {
    pub fn parts(&self, options: &Options) -> &[Part] {
        self.parts.get_or_init(|| parts::of_file(&self.sources, options))
    }

    fn has_main(&self) -> bool {
        self.resolved.units.iter().any(|unit| unit.kind == UnitKind::Program)
    }

    fn reads(&self, path: &Path) -> bool {
        self.stamps.iter().any(|(read, _)| read == path)
    }
}

impl Workspace {
    pub fn uri(&self, path: &Path) -> Option<Url> {
        self.open.get(path).map(|document| document.uri.clone()).or_else(|| Url::from_file_path(path).ok())
    }

    /// As the editor has it, which is without any byte order mark.
    pub fn read(&self, path: &Path) -> Option<Vec<u8>> {
        if let Some(document) = self.open.get(path) {
            return Some(document.text.clone().into_bytes());
        }
        let bytes = path.is_file().then(|| fs::read(path).ok())??;
        Some(bytes.strip_prefix("\u{feff}".as_bytes()).map(<[u8]>::to_vec).unwrap_or(bytes))
    }

    pub fn include(&self, name: &str, from: &str) -> Option<(String, Vec<u8>)> {
        let others = self.include_dirs.iter().chain(&self.roots).map(PathBuf::as_path);
        let mut paths = Path::new(from).parent().into_iter().chain(others).map(|dir| tidy(&dir.join(name)));
        paths.find_map(|path| Some((path.display().to_string(), self.read(&path)?)))
    }

    pub fn set(&mut self, path: PathBuf, document: Option<Document>) {
        self.indexed.retain(|_, file| !file.reads(&path));
        match document {
            Some(document) => self.open.insert(path, document),
            None => self.open.remove(&path),
        };
    }

    pub fn edit(&mut self, path: PathBuf, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(Document { uri, mut text, .. }) = self.open.remove(&path) else { return };
        for change in changes {
            let lines = Lines::of(&text);
            let [start, end] = match change.range {
                Some(range) => [range.start, range.end].map(|position| lines.offset(&text, position)),
                None => [0, text.len()],
            };
            text.replace_range(start..end.max(start), &change.text);
        }
        self.set(path, Some(Document { uri, version, text }));
    }

    /// Looks again at the disk: the workspace's folders, and those of open files outside them.
    pub fn rescan(&mut self) {
        let strays = self.open.keys().filter(|path| !self.roots.iter().any(|root| path.starts_with(root)));
        let shallow = strays.filter_map(|path| path.parent()).map(|folder| WalkDir::new(folder).max_depth(1));
        let visible = |entry: &walkdir::DirEntry| {
            entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.')
        };
        self.on_disk = (self.roots.iter().map(WalkDir::new).chain(shallow))
            .flat_map(|walk| walk.into_iter().filter_entry(visible).flatten().take(MOST_ENTRIES))
            .map(walkdir::DirEntry::into_path)
            .filter(|path| extensions::is_fortran(path))
            .collect();
        self.indexed.retain(|_, file| file.stamps.iter().all(|(path, stamp)| modified(path) == *stamp));
    }

    /// Whether each of these files still holds this text. A closed file can change with no word from the editor.
    pub fn still_holds(&self, sources: &Sources) -> bool {
        // The front end makes up the text of an intrinsic module, and of one that gfortran compiled.
        let is_read = |name: &str| !name.starts_with('<') && !name.ends_with(".mod");
        sources
            .ids()
            .filter(|&id| is_read(sources.name(id)))
            .all(|id| self.read(Path::new(sources.name(id))).unwrap_or_default() == sources.as_given(id))
    }

    /// Forgets the indexes of those files that have changed, and says whether there were any.
    pub fn forget_changed(&mut self, files: &[PathBuf]) -> bool {
        let is_changed =
            |path: &&PathBuf| self.indexed.get(*path).is_some_and(|file| !self.still_holds(&file.sources));
        let changed: Vec<_> = files.iter().filter(is_changed).collect();
        self.indexed.retain(|path, _| !changed.contains(&path));
        !changed.is_empty()
    }

    /// Indexes the files that have changed.
    pub fn update(&mut self) {
        let stale =
            self.on_disk.iter().chain(self.open.keys()).filter(|path| !self.indexed.contains_key(*path));
        for path in stale.cloned().collect::<BTreeSet<_>>() {
            if let Ok(Some(file)) = guarded(|| self.index(&path)) {
                self.indexed.insert(path, Arc::new(file));
            }
        }
    }

    fn index(&self, path: &Path) -> Option<Indexed> {
        let mut sources = Sources::default();
        let file = sources.add(path.display().to_string(), self.read(path)?);
        let file = oxyc_frontend::index(&mut sources, file, &self.options, &mut |name, from| {
            self.include(name, from)
        });
        let (mut defines, mut needs) = (BTreeSet::new(), BTreeSet::new());
        for unit in &file.units {
            for each in &unit.occurrences {
                let Referent::Symbol(id) = each.referent else { continue };
                let symbol = &file.symbols[id];
                let is_definition = match symbol.entity {
                    _ if symbol.scope != SymbolTable::GLOBAL => continue,
                    Entity::CommonBlock => unit.kind == UnitKind::BlockData,
                    _ => each.role == Role::Defined,
                };
                if is_definition { &mut defines } else { &mut needs }.insert(symbol.name.clone());
            }
        }
        let paths = sources.ids().map(|id| PathBuf::from(sources.name(id)));
        let stamps = paths.map(|path| (path.clone(), modified(&path))).collect();
        Some(Indexed { sources, resolved: file, parts: OnceLock::new(), defines, needs, stamps })
    }

    pub fn index_program(&self, files: &[PathBuf]) -> Indexed {
        let mut sources = Sources::default();
        let add =
            |path: &PathBuf| sources.add(path.display().to_string(), self.read(path).unwrap_or_default());
        let ids: Vec<_> = files.iter().map(add).collect();
        let include = &mut |name: &str, from: &str| self.include(name, from);
        let resolved = guarded(|| oxyc_frontend::index_program(&mut sources, &ids, &self.options, include));
        Indexed { sources, resolved: resolved.unwrap_or_default(), ..Indexed::default() }
    }

    /// The files that pass a test, those whose folders are closest to this one's first.
    fn nearest(&self, to: &Path, test: impl Fn(&Path, &Indexed) -> bool) -> Vec<&Path> {
        let mut found: Vec<&Path> =
            self.indexed.iter().filter(|(path, file)| test(path, file)).map(|(path, _)| &**path).collect();
        found.sort_by_key(|path| distance(path, to));
        found
    }

    /// The files of the program that a file belongs to. A workspace may hold many programs, so this
    /// is the nearest main program that needs the file, with what a linker would pick for it.
    pub fn program_of(&self, path: &Path) -> Vec<PathBuf> {
        let includers = self.nearest(path, |other, file| other != path && file.reads(path));
        let path = includers.first().copied().unwrap_or(path);
        let Some(file) = self.indexed.get(path) else { return vec![path.to_owned()] };
        let mut definers: HashMap<&str, Vec<&Path>> = HashMap::new();
        for (other, file) in self.indexed.iter().filter(|(_, file)| !file.has_main()) {
            file.defines.iter().for_each(|name| definers.entry(name).or_default().push(other));
        }
        let mains = self.nearest(path, |_, other| !file.has_main() && other.has_main());
        let mut programs = mains.into_iter().map(|main| self.closure(main, path, &definers));
        let found = programs.find(|files| files.contains(&path));
        let mut files = found.unwrap_or_else(|| self.closure(path, path, &definers));
        files.sort();
        files.into_iter().map(Path::to_owned).collect()
    }

    /// A file and all that it needs. Of several that define a name, `favourite` or the nearest is taken.
    fn closure<'a>(
        &'a self,
        first: &'a Path,
        favourite: &Path,
        definers: &HashMap<&str, Vec<&'a Path>>,
    ) -> Vec<&'a Path> {
        let mut files = vec![first];
        let mut defined: BTreeSet<&String> = self.indexed[first].defines.iter().collect();
        let mut next = 0;
        while let Some(&user) = files.get(next) {
            next += 1;
            for name in &self.indexed[user].needs {
                let fits =
                    |path: &&&Path| self.indexed[**path].defines.iter().all(|name| !defined.contains(name));
                let candidates = definers.get(name.as_str()).into_iter().flatten().filter(fits);
                if let Some(&chosen) =
                    candidates.min_by_key(|&&path| (distance(path, user), path != favourite))
                {
                    defined.extend(&self.indexed[chosen].defines);
                    files.push(chosen);
                }
            }
        }
        files
    }
}

/// The number of steps from one file's folder to the other's.
fn distance(a: &Path, b: &Path) -> usize {
    let [a, b] = [a, b].map(|path| path.parent().unwrap_or(path).components());
    let shared = a.clone().zip(b.clone()).take_while(|(a, b)| a == b).count();
    a.count() + b.count() - 2 * shared
}
