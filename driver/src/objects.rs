//! The objects that a link takes: those named, and the members of archives that they need.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use object::read::archive::ArchiveFile;
use object::{Object as _, ObjectKind, ObjectSection, ObjectSymbol};

use crate::capsule::{self, Capsule};
use crate::cli::Build;
use crate::failure::{Failure, Outcome};

pub struct Object {
    /// A path, or `archive(member)`.
    pub name: String,
    /// The path, if it was named on the command line.
    pub path: Option<PathBuf>,
    pub defines: HashSet<String>,
    /// What it refers to and does not define, `COMMON` blocks without data included.
    pub needs: HashSet<String>,
    /// Empty if `oxyc` did not compile it.
    pub capsules: Vec<Capsule>,
}

#[derive(Default)]
pub struct Objects {
    pub taken: Vec<Object>,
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
        let libraries: Vec<_> = (build.libraries.iter())
            .filter(|name| !matches!(name.as_str(), "m" | "c" | "pthread" | "dl" | "rt" | "gfortran"))
            .map(|name| find_archive(name, &build.library_dirs))
            .collect();
        objects.opaque = libraries.contains(&None);
        for path in paths.iter().copied().chain(libraries.iter().flatten().map(PathBuf::as_path)) {
            objects.read(path, &mut members)?;
        }
        let (mut defined, mut needed) = (defines.clone(), needs.clone());
        needed.insert("main".to_owned());
        let mut counted = 0;
        while counted == 0 || counted < objects.taken.len() {
            for object in &objects.taken[counted..] {
                defined.extend(object.defines.iter().cloned());
                needed.extend(object.needs.iter().cloned());
            }
            counted = objects.taken.len();
            let wanted = |member: &Object| {
                member.defines.iter().any(|name| needed.contains(name) && !defined.contains(name))
            };
            match members.iter().position(wanted) {
                Some(position) => objects.taken.push(members.remove(position)),
                None => break,
            }
        }
        Ok(objects)
    }

    fn read(&mut self, path: &Path, members: &mut Vec<Object>) -> Outcome {
        let bytes = fs::read(path).map_err(Failure::io("read", path))?;
        let name = path.display().to_string();
        let Ok(archive) = ArchiveFile::parse(&*bytes) else {
            match parse(name, &bytes)? {
                Some(object) => self.taken.push(Object { path: Some(path.to_owned()), ..object }),
                None => self.opaque = true,
            }
            return Ok(());
        };
        for member in archive.members() {
            let damaged = |error| Failure::Error(format!("{name} is damaged: {error}"));
            let member = member.map_err(damaged)?;
            let member_name = String::from_utf8_lossy(member.name());
            let label = format!("{name}({member_name})");
            members.extend(if member.is_thin() {
                let file = path.with_file_name(&*member_name);
                parse(label, &fs::read(&file).map_err(Failure::io("read", &file))?)?
            } else {
                parse(label, member.data(&*bytes).map_err(damaged)?)?
            });
        }
        Ok(())
    }

    pub fn capsules(&self) -> impl Iterator<Item = &Capsule> + Clone {
        self.taken.iter().flat_map(|object| &object.capsules)
    }
}

/// The static library that the linker will take for `-lNAME`, if it is in one of the `-L` directories.
fn find_archive(name: &str, dirs: &[PathBuf]) -> Option<PathBuf> {
    let files = match name.strip_prefix(':') {
        Some(file) => vec![file.to_owned()],
        None => vec![format!("lib{name}.so"), format!("lib{name}.a")],
    };
    let found =
        dirs.iter().flat_map(|dir| files.iter().map(|file| dir.join(file))).find(|path| path.is_file());
    found.filter(|path| path.extension().is_some_and(|extension| extension == "a"))
}

/// `None` for what is not a relocatable object, such as a shared library or a linker script.
fn parse(name: String, bytes: &[u8]) -> Outcome<Option<Object>> {
    let Some(file) = object::File::parse(bytes).ok().filter(|file| file.kind() == ObjectKind::Relocatable)
    else {
        return Ok(None);
    };
    let (mut defines, mut needs) = (HashSet::new(), HashSet::new());
    for symbol in file.symbols().filter(|symbol| symbol.is_global()) {
        let list = if symbol.is_undefined() || symbol.is_common() { &mut needs } else { &mut defines };
        list.extend(symbol.name().ok().map(str::to_owned));
    }
    let section = file.section_by_name(capsule::SECTION).and_then(|section| section.data().ok());
    let capsules = Capsule::decode_all(section.unwrap_or_default())
        .map_err(|fault| Failure::Error(format!("{name} {fault}; compile it again")))?;
    Ok(Some(Object { name, path: None, defines, needs, capsules }))
}
