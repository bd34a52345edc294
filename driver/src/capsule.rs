//! What an object from `oxyc -c` carries beside its serial code, so that the link step can
//! compile the whole program again.

use serde::{Deserialize, Serialize};

use crate::flags::CodeFlags;
use crate::load::{Includes, SourceFile};

/// Nothing refers to the section, so the linker leaves it out of executables.
pub const SECTION: &str = ".oxyc";
const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct Capsule {
    pub file: SourceFile,
    pub includes: Includes,
    pub flags: CodeFlags,
    pub has_directives: bool,
}

impl Capsule {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&(VERSION, self)).expect("a capsule is plain data")
    }

    /// A section holds several after `ld -r`. The error completes a sentence about the object.
    pub fn decode_all(mut bytes: &[u8]) -> Result<Vec<Capsule>, &'static str> {
        const DAMAGED: &str = "is damaged";
        let mut capsules = Vec::new();
        while !bytes.is_empty() {
            let (version, rest) = postcard::take_from_bytes::<u32>(bytes).map_err(|_| DAMAGED)?;
            if version != VERSION {
                return Err("comes from another version of oxyc");
            }
            let (capsule, rest) = postcard::take_from_bytes(rest).map_err(|_| DAMAGED)?;
            capsules.push(capsule);
            bytes = rest;
        }
        Ok(capsules)
    }
}
