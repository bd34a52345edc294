//! Writes a project into a folder, and never over a file that `oxyc` did not write as it stands.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use oxyc_support::failure::{Failure, Outcome};
use oxyc_support::originals::digest;
use serde::{Deserialize, Serialize};

use super::rustc::write_under;

const RECORD: &str = ".oxyc-files.json";
const VERSION: u32 = 1;

/// The digest of each file as it was written.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    files: BTreeMap<PathBuf, String>,
}

/// Writes all of the files or none, and removes those of an earlier run that are unchanged and no longer wanted.
pub fn write(folder: &Path, files: &BTreeMap<PathBuf, Vec<u8>>) -> Outcome {
    let refuse = |path: &Path, fault: &str| {
        Failure::Error(format!(
            "{} {fault}, so nothing was written; move it, or name another folder",
            path.display()
        ))
    };
    let record_path = folder.join(RECORD);
    let earlier = match read(&record_path)?.map(|bytes| serde_json::from_slice::<Record>(&bytes)) {
        None => Record::default(),
        Some(Ok(record)) if record.version == VERSION => record,
        Some(_) => return Err(refuse(&record_path, "is damaged or from another version of oxyc")),
    };

    let mut changed = Vec::new();
    for (name, bytes) in files {
        let path = folder.join(name);
        match (read(&path)?, earlier.files.get(name)) {
            (Some(present), _) if present == *bytes => {}
            (Some(_), None) => return Err(refuse(&path, "was not written by oxyc")),
            (Some(present), Some(written)) if digest([&present]) != *written => {
                return Err(refuse(&path, "has been edited since oxyc wrote it"));
            }
            _ => changed.push((path, bytes)),
        }
    }
    changed.into_iter().try_for_each(|(path, bytes)| write_under(&path, bytes))?;
    for (name, written) in earlier.files.iter().filter(|(name, _)| !files.contains_key(*name)) {
        let (path, is_inside) =
            (folder.join(name), name.components().all(|part| matches!(part, Component::Normal(_))));
        if is_inside && read(&path)?.is_some_and(|present| digest([present]) == *written) {
            fs::remove_file(&path).map_err(Failure::io("remove", &path))?;
        }
    }
    let files = files.iter().map(|(name, bytes)| (name.clone(), digest([bytes]))).collect();
    let record = serde_json::to_vec_pretty(&Record { version: VERSION, files }).expect("the paths are text");
    write_under(&record_path, &record)
}

/// `None` if there is nothing of that name, not even a link that leads nowhere.
fn read(path: &Path) -> Outcome<Option<Vec<u8>>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        _ => fs::read(path).map(Some).map_err(Failure::io("read", path)),
    }
}
