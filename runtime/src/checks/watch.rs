//! The checks of `--check` on `PRIVATE` and `INDEPENDENT`. A loop with such a clause runs serially,
//! and reports each element that it touches. Texts start with `file:line`.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::bounds;
use crate::pe::Pe;

/// What a clause claims of a variable. Any other number is the claim of `INDEPENDENT`.
const NOTHING: i64 = 0;
const PRIVATE: i64 = 2;

struct Variable {
    name: String,
    claim: i64,
    bytes: usize,
    /// The size of an element, and then each dimension's lower bound and extent.
    shape: Vec<i64>,
}

#[derive(Default)]
struct WatchedLoop {
    at: String,
    index_name: String,
    index: i64,
    variables: BTreeMap<usize, Variable>,
    /// For each element, the last iteration to write it and the first to read what it did not write.
    history: HashMap<usize, [Option<i64>; 2]>,
}

pub struct Watch {
    running: Vec<WatchedLoop>,
    /// Private elements that nothing has written since their loop ended.
    stale: BTreeMap<usize, Rc<WatchedLoop>>,
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl Watch {
    pub const fn new() -> Watch {
        Watch { running: Vec::new(), stale: BTreeMap::new() }
    }

    pub fn begin(&mut self, at: &[u8], index_name: &[u8]) {
        self.running.push(WatchedLoop {
            at: text(at),
            index_name: text(index_name),
            ..WatchedLoop::default()
        });
    }

    /// Names a variable of the loop, which is at most `bytes` long.
    pub fn variable(&mut self, start: usize, bytes: i64, claim: i64, name: &[u8], shape: &[i64]) {
        let new = Variable { name: text(name), claim, bytes: bytes as usize, shape: shape.to_vec() };
        let Some(own) = self.running.last_mut() else { return };
        if own.variables.get(&start).is_none_or(|known| known.claim < claim) {
            own.variables.insert(start, new);
        }
    }

    pub fn iteration(&mut self, index: i64) {
        self.running.last_mut().into_iter().for_each(|own| own.index = index);
    }

    pub fn end(&mut self) {
        let Some(own) = self.running.pop().map(Rc::new) else { return };
        let is_private =
            |address: &&usize| own.variable(**address).is_some_and(|found| found.1.claim == PRIVATE);
        self.stale.extend(own.history.keys().filter(is_private).map(|&address| (address, own.clone())));
    }

    /// Reports `count` elements of some size. Foreign code, which may do either, counts as writing.
    pub fn touch(&mut self, pe: &Pe, start: usize, size: i64, count: i64, writes: bool, at: &[u8]) {
        let Watch { running, stale } = self;
        let fault =
            (0..count.max(0) as usize).map(|number| start + number * size as usize).find_map(|address| {
                if let Some(own) = stale.remove(&address).filter(|_| !writes) {
                    let (element, writer) = (own.element(address)?, own.iteration(own.history[&address][0]?));
                    return Some((
                        own.at.clone(),
                        format!("PRIVATE is false: {writer} wrote {element}, which is read after the loop"),
                    ));
                }
                running
                    .iter_mut()
                    .find_map(|own| Some((own.touch(address, writes)?, own.at.clone())))
                    .map(|(problem, at)| (at, problem))
            });
        if let Some((clause, problem)) = fault {
            bounds::refuse(pe, format!("{clause}:").as_bytes(), format!("{problem}, at {}", text(at)));
        }
    }
}

impl WatchedLoop {
    fn variable(&self, address: usize) -> Option<(usize, &Variable)> {
        let (start, variable) = self.variables.range(..=address).next_back()?;
        (address - start < variable.bytes).then_some((address - start, variable))
    }

    fn iteration(&self, index: i64) -> String {
        format!("iteration {} = {index}", self.index_name)
    }

    fn element(&self, address: usize) -> Option<String> {
        let (offset, Variable { name, shape, .. }) = self.variable(address)?;
        let (mut rest, dims) = (offset as i64 / shape[0].max(1), shape[1..].as_chunks::<2>().0);
        let subscript = |(dim, &[lower, extent]): (usize, &[i64; 2])| {
            let index = if dim + 1 == dims.len() { rest } else { rest % extent.max(1) };
            rest /= extent.max(1);
            (lower + index).to_string()
        };
        let subscripts: Vec<String> = dims.iter().enumerate().map(subscript).collect();
        Some(if dims.is_empty() { name.clone() } else { format!("{name}({})", subscripts.join(",")) })
    }

    /// Notes a touch, and says how it makes the clause false if it does.
    fn touch(&mut self, address: usize, writes: bool) -> Option<String> {
        let (claim, now) = (
            self.variable(address).map(|found| found.1.claim).filter(|&claim| claim != NOTHING)?,
            self.index,
        );
        let history = self.history.entry(address).or_default();
        let [writer, reader] = *history;
        if writer == Some(now) {
            return None;
        }
        *history = if writes { [Some(now), reader] } else { [writer, reader.or(Some(now))] };
        let earlier = match (writer, reader.filter(|&reader| writes && reader != now)) {
            _ if claim == PRIVATE && writes => return None,
            (Some(writer), _) => format!("{} wrote", self.iteration(writer)),
            _ if claim == PRIVATE => "was set before the loop".to_owned(),
            (None, reader) => format!("{} read", self.iteration(reader?)),
        };
        let (clause, verb) = (
            if claim == PRIVATE { "PRIVATE" } else { "INDEPENDENT" },
            if writes { "writes" } else { "reads" },
        );
        Some(format!(
            "{clause} is false: {} {verb} {}, which {earlier}",
            self.iteration(now),
            self.element(address)?
        ))
    }
}
