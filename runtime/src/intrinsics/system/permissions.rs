//! The modes that `CHMOD` takes, which are those of the `chmod` command.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;

const EVERYONE: u32 = 0o7777;

pub fn octal(mode: &[u8]) -> Option<u32> {
    let digits = mode.iter().take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    u32::from_str_radix(str::from_utf8(&mode[..digits]).ok()?, 8).ok()
}

/// A file's permissions after clauses such as `u+x,go=r`. A clause that names nobody leaves out the `umask`.
pub fn symbolic(mode: &[u8], file: &Metadata, umask: u32) -> Option<u32> {
    let is_operator = |byte: &u8| b"+-=".contains(byte);
    let mut bits = file.mode() & EVERYONE;
    for clause in mode.split(|&byte| byte == b',') {
        let (letters, actions) = clause.split_at(clause.iter().position(is_operator)?);
        let named = letters.iter().try_fold(0, |named, &letter| Some(named | class(letter)?))?;
        let (cleared, changed) = if named == 0 { (EVERYONE, EVERYONE & !umask) } else { (named, named) };
        for action in actions.chunk_by(|_, next| !is_operator(next)) {
            let meant = |&letter| rights(letter, bits, file.is_dir());
            let given =
                changed & action[1..].iter().try_fold(0, |given, letter| Some(given | meant(letter)?))?;
            bits = match action[0] {
                b'+' => bits | given,
                b'-' => bits & !given,
                _ => bits & !cleared | given,
            };
        }
    }
    Some(bits)
}

fn class(letter: u8) -> Option<u32> {
    Some(match letter {
        b'u' => 0o4700,
        b'g' => 0o2070,
        b'o' => 0o1007,
        b'a' => EVERYONE,
        _ => return None,
    })
}

/// What a letter after an operator stands for, in every class.
fn rights(letter: u8, present: u32, is_folder: bool) -> Option<u32> {
    Some(match letter {
        b'r' => 0o444,
        b'w' => 0o222,
        b'x' => 0o111,
        b'X' => 0o111 * u32::from(is_folder || present & 0o111 != 0),
        b's' => 0o6000,
        b't' => 0o1000 * u32::from(is_folder),
        b'u' => 0o111 * (present >> 6 & 7),
        b'g' => 0o111 * (present >> 3 & 7),
        b'o' => 0o111 * (present & 7),
        _ => return None,
    })
}
