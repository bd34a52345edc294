//! Scratch arrays: which reads see only what the same iteration has written.

use std::collections::HashMap;

use num_integer::Integer;
use oxyc_ir::{Side, VarId, Within};

use super::{
    Footprint, Node, Purpose, Rectangle, RefId, Reference, ScopeId, Sym, Symbol, Value, Varying, lists,
};

struct Subject {
    var: VarId,
    /// Where there is one, blocks count its points and not the indices.
    lattices: Vec<Option<(Value, i64)>>,
    /// No read lies below this in the last dimension, or else the runtime sees it stray.
    floor: Option<i64>,
    /// All of its storage, if that is known. No read can see anything else, whatever its subscripts.
    whole: Option<Rectangle>,
}

#[derive(Default)]
pub(super) struct Flow {
    /// What is written on every way through.
    pub written: Vec<Rectangle>,
    stops: bool,
    /// Reads that may see older values, with their elements if those are known.
    pub exposed: Vec<(RefId, Option<Rectangle>)>,
    /// The other reads that no scope has yet been found for.
    covered: Vec<RefId>,
}

#[derive(Debug, Default)]
pub struct Cover {
    /// For each read that is covered, the innermost scope of which one iteration writes all that
    /// it reads. `None` stands for the whole footprint.
    pub reads: HashMap<RefId, Option<ScopeId>>,
    /// What every iteration of each scope writes.
    pub written: HashMap<ScopeId, Vec<Rectangle>>,
}

const MOST_BLOCKS: usize = 64;

impl Footprint<'_> {
    pub fn cover(&self, var: VarId) -> Cover {
        let mut cover = Cover::default();
        let lattices = self.lattices(var);
        let is_marked = |each: &Reference| {
            each.var != var || each.place.is_some_and(|place| place.within == Within::Bounds)
        };
        let keeps_to_bounds = |is_dummy: bool| match self.purpose {
            Purpose::Local => self.references.values().all(is_marked),
            purpose => !is_dummy && purpose.believes_bounds(),
        };
        let own = self.arrays.get(&var).filter(|array| keeps_to_bounds(array.is_dummy));
        let floor = own.and_then(|array| array.shape.last()?.0.as_constant());
        let floor = floor.filter(|_| lattices.iter().all(Option::is_none));
        let alone = self.arrays.get(&var).filter(|array| !array.may_be_longer());
        let whole = alone.filter(|_| lattices.iter().all(Option::is_none)).and_then(|array| {
            array.shape.iter().map(|(lower, upper)| Some((lower.clone(), upper.clone()?))).collect()
        });
        let subject = Subject { var, lattices, floor, whole };
        let flow = self.flow(&self.tree, &subject, &mut cover);
        if subject.lattices.iter().any(Option::is_some) {
            cover.written.clear();
        }
        cover.reads.extend(flow.covered.into_iter().map(|read| (read, None)));
        cover
    }

    /// Elements of a variable that every iteration of a loop writes, if none writes any others.
    pub fn last_block(&self, var: VarId, cover: &Cover, scope: ScopeId) -> Option<Rectangle> {
        let extent = |write: &Reference| -> Option<Rectangle> {
            write
                .subscripts
                .iter()
                .map(|index| self.interval(index, &|sym| self.is_made_in(sym, None)))
                .collect()
        };
        let holds_all = |block: &&Rectangle| {
            let mut writes = self.within(scope).filter(|each| each.var == var && each.writes);
            block.iter().all(|(lo, hi)| self.is_invariant(lo) && self.is_invariant(hi))
                && writes.all(|write| {
                    !write.spills && extent(write).is_some_and(|extent| self.contains(block, &extent))
                })
        };
        cover.written.get(&scope)?.iter().find(holds_all).cloned()
    }

    /// Whether every iteration of a loop writes the same elements of an array, and reads only those that it has written.
    /// Iterations can then each have their own, so long as the last uses the real one.
    pub fn is_scratch(&self, var: VarId, scope: ScopeId) -> bool {
        let cover = self.cover(var);
        let mut reads = self
            .references
            .iter()
            .filter(|(_, each)| each.var == var && !each.writes && self.is_within(each.scope, Some(scope)));
        reads.all(|(id, _)| cover.reads.get(&id).is_some_and(|&within| self.is_within(within, Some(scope))))
            && self.last_block(var, &cover, scope).is_some()
    }

    /// What some nodes do to a variable of some rank, taken together.
    pub(super) fn flow_through(&self, nodes: &[Node], var: VarId, rank: usize) -> Flow {
        self.flow(
            nodes,
            &Subject { var, lattices: vec![None; rank], floor: None, whole: None },
            &mut Cover::default(),
        )
    }

    /// For each dimension in which all references use only every nth index: one such index, and n.
    fn lattices(&self, var: VarId) -> Vec<Option<(Value, i64)>> {
        let references: Vec<_> = self.references.values().filter(|each| each.var == var).collect();
        let is_settled = |sym: &Sym| {
            matches!(self.symbols[*sym], Symbol::Invariant(_) | Symbol::Varying(Varying { scope: None, .. }))
        };
        let lattice = |(dim, first): (usize, &Value)| {
            let settled = first.terms().filter(|term| term.0.iter().all(is_settled));
            let origin = Value::from_terms(settled.map(|(product, scale)| (product.to_vec(), scale)));
            let step = references.iter().fold(0, |step, each| {
                (each.subscripts[dim].clone() - &origin)
                    .terms()
                    .fold(step, |step, term| term.1.saturating_abs().gcd(&step))
            });
            let moves = references.iter().any(|each| !each.subscripts[dim].symbols().all(is_settled));
            (step > 1 && moves).then_some((origin, step))
        };
        references
            .first()
            .map_or(Vec::new(), |first| first.subscripts.iter().enumerate().map(lattice).collect())
    }

    /// A value in terms of what its symbols stand for.
    pub(super) fn exact(&self, value: &Value) -> Value {
        value.symbols().fold(value.clone(), |exact, sym| match self.symbols.get(*sym) {
            Some(Symbol::Varying(Varying { stands_for: Some(other), .. })) => {
                exact.substitute(sym, &self.exact(other))
            }
            _ => exact,
        })
    }

    fn flow(&self, nodes: &[Node], subject: &Subject, cover: &mut Cover) -> Flow {
        let mut all = Flow::default();
        for node in nodes {
            let flow = self.flow_of(node, subject, cover);
            all.covered.extend(flow.covered);
            let is_full = |whole: &Rectangle| all.written.iter().any(|block| self.contains(block, whole));
            let is_full = !flow.exposed.is_empty() && subject.whole.as_ref().is_some_and(is_full);
            for (read, block) in flow.exposed {
                if is_full {
                    all.covered.push(read);
                    continue;
                }
                match block.map(|block| {
                    all.written.iter().try_fold(block, |left, written| {
                        let mut written = written.clone();
                        if let (Some(ours), Some(read)) = (written.last_mut(), left.last())
                            && subject.floor.is_some()
                            && ours.0.as_constant() == subject.floor
                            && self.proves(&(ours.1.clone() - &read.1))
                        {
                            ours.0 = read.0.clone();
                        }
                        self.without(left, &written)
                    })
                }) {
                    Some(None) => all.covered.push(read),
                    left => all.exposed.push((read, left.flatten())),
                }
            }
            flow.written.into_iter().for_each(|block| self.add(&mut all.written, block));
            all.stops |= flow.stops;
        }
        all
    }

    fn flow_of(&self, node: &Node, subject: &Subject, cover: &mut Cover) -> Flow {
        let mut flow = Flow::default();
        match node {
            Node::Stop => flow.stops = true,
            Node::Reference(id) if self.references[*id].var == subject.var => {
                let reference = &self.references[*id];
                let position = |(index, lattice): (&Value, &Option<(Value, i64)>)| match lattice {
                    Some((origin, step)) => (index.clone() - origin).divide(&Value::constant(*step)).0,
                    None => self.exact(index),
                };
                let block = reference
                    .subscripts
                    .iter()
                    .zip(&subject.lattices)
                    .map(position)
                    .map(|at| (at.clone(), at))
                    .collect();
                if !reference.writes {
                    flow.exposed.push((*id, Some(block)));
                } else if reference.replaces {
                    flow.written.push(block);
                }
            }
            Node::Reference(_) => {}
            Node::Either(branches, joins) => {
                let [first, second] = branches.each_ref().map(|branch| self.flow(branch, subject, cover));
                let (a, b) = (&first.written[..], &second.written[..]);
                let written = match (first.stops, second.stops) {
                    (false, false) => {
                        [self.among(a, b), self.among(b, a), self.joined_lists(joins, [a, b])].concat()
                    }
                    (false, true) => a.to_vec(),
                    (true, false) => b.to_vec(),
                    (true, true) => Vec::new(),
                };
                written.into_iter().for_each(|block| self.add(&mut flow.written, block));
                flow.stops = first.stops && second.stops;
                flow.exposed = [first.exposed, second.exposed].concat();
                flow.covered = [first.covered, second.covered].concat();
            }
            Node::Scope(scope, body) => {
                flow = self.flow(body, subject, cover);
                cover.reads.extend(flow.covered.drain(..).map(|read| (read, Some(*scope))));
                if !flow.written.is_empty() {
                    cover.written.insert(*scope, flow.written.clone());
                }
                if self.scopes[*scope].repeats {
                    flow = self.repeat(flow, *scope);
                }
            }
        }
        flow
    }

    pub fn contains(&self, outer: &[(Value, Value)], inner: &[(Value, Value)]) -> bool {
        outer
            .iter()
            .zip(inner)
            .all(|(a, b)| self.proves(&(b.0.clone() - &a.0)) && self.proves(&(a.1.clone() - &b.1)))
    }

    fn among(&self, blocks: &[Rectangle], others: &[Rectangle]) -> Vec<Rectangle> {
        blocks
            .iter()
            .filter(|block| others.iter().any(|other| self.contains(other, block)))
            .cloned()
            .collect()
    }

    /// The one dimension in which `block` is not known to lie within `other`; or its rank, if in none.
    fn odd_dimension(&self, block: &Rectangle, other: &Rectangle) -> Option<usize> {
        let mut odd = (0..block.len()).filter(|&dim| !self.contains(&other[dim..=dim], &block[dim..=dim]));
        let first = odd.next().unwrap_or(block.len());
        odd.next().is_none().then_some(first)
    }

    /// A block that holds what is in `block` and not in `written`, unless that is nothing.
    fn without(&self, mut block: Rectangle, written: &Rectangle) -> Option<Rectangle> {
        let Some(dim) = self.odd_dimension(&block, written) else { return Some(block) };
        let ((lo, hi), (from, to)) = (block.get_mut(dim)?, written.get(dim)?);
        if self.proves(&(lo.clone() - from)) && self.proves(&(to.clone() + 1 - &*lo)) {
            *lo = to.clone() + 1;
        } else if self.proves(&(to.clone() - &*hi)) && self.proves(&(hi.clone() + 1 - from)) {
            *hi = from.clone() - 1;
        }
        Some(block)
    }

    /// Adds a block, and its union with any that it adjoins.
    fn add(&self, blocks: &mut Vec<Rectangle>, new: Rectangle) {
        if blocks.len() >= MOST_BLOCKS || blocks.iter().any(|known| self.contains(known, &new)) {
            return;
        }
        let join = |known: &Rectangle| {
            let mut differing = (0..new.len()).filter(|&dim| {
                !self.equals(&known[dim].0, &new[dim].0) || !self.equals(&known[dim].1, &new[dim].1)
            });
            let dim = differing.next().filter(|_| differing.next().is_none())?;
            let adjoins = |(a, b): &(&Rectangle, &Rectangle)| self.equals(&(a[dim].1.clone() + 1), &b[dim].0);
            let (first, second) = [(known, &new), (&new, known)].into_iter().find(adjoins)?;
            let mut union = first.clone();
            union[dim].1 = second[dim].1.clone();
            Some(union)
        };
        let unions: Vec<Rectangle> = blocks.iter().filter_map(join).collect();
        blocks.retain(|known| !self.contains(&new, known));
        blocks.push(new);
        unions.into_iter().for_each(|union| self.add(blocks, union));
    }

    /// From one iteration to the whole loop.
    fn repeat(&self, body: Flow, scope: ScopeId) -> Flow {
        let range = self.scopes[scope].range.as_ref();
        let goes =
            |sym: Sym| self.is_made_in(sym, Some(scope)) || range.is_some_and(|range| range.index == sym);
        let steps: Vec<(&Rectangle, usize, i64)> = body
            .written
            .iter()
            .filter_map(|block| {
                let (dim, direction) = self.moving_dimension(block, scope)?;
                Some((block, dim, direction))
            })
            .collect();
        let (so_far, lists) = lists::grown(&self.scopes[scope].carries, &body.written, &goes);
        let mut flow = Flow::default();
        lists.into_iter().for_each(|list| self.add(&mut flow.written, list));
        for (read, block) in body.exposed {
            let left =
                block.map(|block| so_far.iter().try_fold(block, |left, list| self.without(left, list)));
            if matches!(left, Some(None)) {
                flow.covered.push(read);
                continue;
            }
            let block = left.flatten();
            let first_only = |block: &Rectangle| {
                steps.iter().find_map(|&(written, dim, direction)| {
                    self.before_first(block, written, dim, direction, scope)
                })
            };
            let end = |at: &Value, side: Side| {
                let end =
                    self.bound(at, side == Side::Upper, &goes).or_else(|| self.extreme_in(at, side, scope));
                end.map(|end| self.exact(&end))
            };
            let widen = |block: Rectangle| {
                block.iter().map(|(lo, hi)| Some((end(lo, Side::Lower)?, end(hi, Side::Upper)?))).collect()
            };
            flow.exposed.push((read, block.and_then(|block| widen(first_only(&block).unwrap_or(block)))));
        }
        let Some(range) = range.filter(|_| !self.scopes[scope].escapes) else { return flow };
        for &(block, dim, direction) in &steps {
            let (low, high) =
                if direction > 0 { (&range.start, &range.end) } else { (&range.end, &range.start) };
            let mut all = block.clone();
            let at = |end: &Value| block[dim].0.substitute(&range.index, &self.exact(end));
            all[dim] = (at(low), at(high));
            self.add(&mut flow.written, all);
        }
        let runs = range
            .step
            .as_constant()
            .is_some_and(|step| self.proves(&((range.end.clone() - &range.start) * step.signum())));
        for block in body.written.iter().filter(|_| runs) {
            if !block.iter().any(|(lo, hi)| lo.symbols().chain(hi.symbols()).any(|&sym| goes(sym))) {
                self.add(&mut flow.written, block.clone());
            }
        }
        flow
    }

    /// If the block moves by one along one dimension in each iteration: that, and which way.
    fn moving_dimension(&self, block: &Rectangle, scope: ScopeId) -> Option<(usize, i64)> {
        let range = self.scopes[scope].range.as_ref()?;
        if block
            .iter()
            .any(|(lo, hi)| lo.symbols().chain(hi.symbols()).any(|&sym| self.is_made_in(sym, Some(scope))))
        {
            return None;
        }
        let mut moving = block
            .iter()
            .enumerate()
            .filter(|(_, (lo, hi))| lo.mentions(&range.index) || hi.mentions(&range.index));
        let (dim, (lo, hi)) = moving.next().filter(|_| moving.next().is_none())?;
        let direction = (lo.linear_in(&range.index)?.0 * &range.step).as_constant()?;
        (lo == hi && direction.abs() == 1).then_some((dim, direction))
    }

    /// If a read trails a write, as in a recurrence: what it reads of where the writes never were.
    fn before_first(
        &self,
        read: &Rectangle,
        written: &Rectangle,
        dim: usize,
        direction: i64,
        scope: ScopeId,
    ) -> Option<Rectangle> {
        let range = self.scopes[scope].range.as_ref()?;
        let (position, (lo, hi)) = (&written[dim].0, &read[dim]);
        let lead = if direction > 0 { position.clone() - hi } else { lo.clone() - position };
        if self.odd_dimension(read, written) != Some(dim) || !self.proves(&(lead - 1)) {
            return None;
        }
        let first = position.substitute(&range.index, &self.exact(&range.start));
        let mut left = read.clone();
        left[dim] = if direction > 0 { (lo.clone(), first - 1) } else { (first + 1, hi.clone()) };
        Some(left)
    }
}
