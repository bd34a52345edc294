//! Which loops run over which dimensions, and so how much of each array is really used.

use std::collections::HashMap;

use oxyc_ir::source::Span;

use super::profile::{ArrayId, Estimate, Indexed, LoopId, Profile, UnknownId, UsedPart};
use super::values::Unknowns;

/// A statement that is in no loop, and the names that a directive before it could use.
pub struct Spot {
    pub span: Span,

    pub integers: Vec<(String, Estimate)>,
    pub arrays: Vec<(ArrayId, String)>,
}

/// Each reference whose subscript follows a loop's index, with that loop.
fn lines(profile: &Profile) -> Vec<(LoopId, Indexed)> {
    let mut found = Vec::new();
    for (id, inner) in profile.loops.iter() {
        for access in &inner.accesses {
            for (dim, line) in
                access.subscripts.iter().enumerate().filter_map(|(dim, each)| Some((dim, each.line?)))
            {
                let mut outwards = std::iter::once(id).chain(profile.around(id));
                let indexed =
                    Indexed { array: access.array, dim, write: access.write, line, count: access.count };
                found.extend(
                    outwards
                        .find(|&outer| profile.loops[outer].depth == line.depth)
                        .map(|outer| (outer, indexed)),
                );
            }
        }
    }
    found
}

/// A size that is read at run time is taken to fill half of the smallest dimension that it bounds.
pub fn guess_sizes(profile: &Profile, symbols: &Unknowns) -> HashMap<UnknownId, f64> {
    let mut guesses = HashMap::new();
    for (id, indexed) in lines(profile) {
        let half = (profile.arrays[indexed.array].dims[indexed.dim].extent / 2.0).ceil();
        let bounds =
            profile.loops[id].bounds.iter().flat_map(|(start, end)| start.symbols().chain(end.symbols()));
        for &symbol in
            bounds.filter(|&&symbol| symbols.all[symbol].likely.is_none() && symbols.all[symbol].varies == 0)
        {
            let guess = guesses.entry(symbol).or_insert(half);
            *guess = half.min(*guess);
        }
    }
    guesses
}

/// Fills in what each loop indexes and writes, and the part of each array that is used.
pub fn settle(profile: &mut Profile, symbols: &Unknowns, spots: &[Spot]) {
    let mut busiest: HashMap<(ArrayId, usize), (f64, LoopId)> = HashMap::new();
    for (id, indexed) in lines(profile) {
        let outer = &mut profile.loops[id];
        let steady = outer.bounds.iter().any(|(start, end)| symbols.varies(start) | symbols.varies(end) == 0);
        if steady && indexed.line.scale == 1 {
            let best = busiest.entry((indexed.array, indexed.dim)).or_insert((0.0, id));
            *best = if indexed.count > best.0 { (indexed.count, id) } else { *best };
        }
        let same = |other: &&mut Indexed| {
            (other.array, other.dim, other.write) == (indexed.array, indexed.dim, indexed.write)
        };
        match outer.indexed.iter_mut().find(same) {
            Some(other) => other.count += indexed.count,
            None => outer.indexed.push(indexed),
        }
    }
    for id in profile.loops.keys().rev() {
        let inner = &mut profile.loops[id];
        inner.written.extend(inner.accesses.iter().filter(|access| access.write).map(|access| access.array));
        for list in [&mut inner.private, &mut inner.reduced] {
            let pieces = profile
                .arrays
                .iter()
                .filter(|(_, array)| array.piece_of.is_some_and(|whole| list.contains(&whole)));
            list.extend(pieces.map(|(piece, _)| piece).collect::<Vec<_>>());
        }
        inner.references += inner.accesses.len();
        inner.touched.extend(inner.accesses.iter().map(|access| access.array));
        let touched = inner.touched.clone();
        let (parent, written, references) = (inner.parent, inner.written.clone(), inner.references);
        profile.loops[parent].written.extend(written);
        profile.loops[parent].touched.extend(touched);
        profile.loops[parent].references += references;
    }

    mark_variation(profile);

    // Loops to `n` and to `n-1` stand for one range, so that their arrays are distributed alike.
    let rising = |id: LoopId| {
        let (start, end) = profile.loops[id].bounds.clone()?;
        Some(if symbols.likely(&start) > symbols.likely(&end) { (end, start) } else { (start, end) })
    };
    let mut by_work: Vec<_> = busiest.values().collect();
    by_work.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let known: Vec<(Estimate, Estimate)> = by_work.into_iter().filter_map(|&(_, id)| rising(id)).collect();
    let close =
        |a: &Estimate, b: &Estimate| (a.clone() - b).as_constant().is_some_and(|gap| gap.unsigned_abs() <= 2);
    let mut ranges = HashMap::new();
    for (&key, &(_, id)) in &busiest {
        let own = rising(id);
        ranges.extend(
            own.and_then(|own| known.iter().find(|other| close(&own.0, &other.0) && close(&own.1, &other.1)))
                .map(|range| (key, range)),
        );
    }

    for id in profile.arrays.keys() {
        let array = &mut profile.arrays[id];
        let mut parts = Vec::new();
        for (dim, dimension) in array.dims.iter_mut().enumerate() {
            let range = ranges.get(&(id, dim)).copied();
            let length = range.map(|(first, last)| last.clone() - first + 1);
            let used = length.as_ref().and_then(|length| symbols.likely(length)).unwrap_or(dimension.extent);
            dimension.used = used.clamp(1.0, dimension.extent);
            let is_fixed = length.is_some_and(|length| length.as_constant().is_some());
            parts.push(range.filter(|_| !is_fixed || dimension.used < 0.75 * dimension.extent));
        }
        if parts.iter().any(Option::is_some) {
            array.range = spots.iter().find_map(|spot| section(spot, id, &parts));
        }
    }
}

/// Finds the loops whose sections shift, and what each scatters.
fn mark_variation(profile: &mut Profile) {
    for id in profile.loops.keys().skip(1) {
        let accesses = std::mem::take(&mut profile.loops[id].accesses);
        let subscripts = || {
            accesses.iter().flat_map(|access| {
                access.subscripts.iter().enumerate().map(move |(dim, each)| (access, dim, each))
            })
        };
        let varies = subscripts().fold(0, |all, (_, _, each)| all | each.varies & !each.irregular);
        let moving = profile.loops[id].moving && profile.loops[id].bounds.is_some();
        for outer in std::iter::once(id).chain(profile.around(id)).collect::<Vec<_>>() {
            let own = &mut profile.loops[outer];
            own.shifting |= varies & ((1 << own.depth) - 1) != 0 || moving && outer == id;
            let picked = subscripts().filter(|(access, _, each)| {
                access.write && !each.sources.is_empty() && each.irregular >> own.depth != 0
            });
            own.scattered.extend(picked.map(|(access, dim, _)| (access.array, dim)));
        }
        profile.loops[id].accesses = accesses;
    }
}

/// The array with these ranges, as a directive at the spot would write it.
fn section(spot: &Spot, array: ArrayId, parts: &[Option<&(Estimate, Estimate)>]) -> Option<UsedPart> {
    let (_, name) = spot.arrays.iter().find(|(id, _)| *id == array)?;
    let part = |range: &Option<&(Estimate, Estimate)>| match range {
        Some((first, last)) => Some(Some(format!("{}:{}", spell(spot, first)?, spell(spot, last)?))),
        None => Some(None),
    };
    Some(UsedPart {
        span: spot.span,
        name: name.clone(),
        ranges: parts.iter().map(part).collect::<Option<_>>()?,
    })
}

fn spell(spot: &Spot, value: &Estimate) -> Option<String> {
    let gap = |(name, held): &(String, Estimate)| Some(((value.clone() - held).as_constant()?, name.clone()));
    let near = spot.integers.iter().filter_map(gap).filter(|(gap, _)| gap.unsigned_abs() <= 2);
    match (near.min_by_key(|(gap, _)| gap.abs()), value.as_constant()) {
        (_, Some(small @ -2..=3)) | (None, Some(small)) => Some(small.to_string()),
        (Some((0, name)), _) => Some(name),
        (Some((gap, name)), _) => Some(format!("{name}{gap:+}")),
        (None, None) => None,
    }
}
