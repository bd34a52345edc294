//! Makes a unit's [summary](crate::summary) from the footprint of its body, and applies it at a call.

use std::collections::BTreeMap;

use oxyc_ir::visit::{self, Part as Operand};
use oxyc_ir::{Call, Expr, ExprKind, Side, Storage, UnitId, VarId};

use super::Rectangle;
use super::limits::{Limit, sign};
use super::walker::{Binding, Frame, Part, Slot, Walker};
use super::{Footprint, Node, Purpose, Range, RefId, Reference, Symbol, Value};
use crate::alias_classes::Loc;
use crate::context::CallingContext;
use crate::effects::Effects;
use crate::instance::Instance;
use crate::summary::{Assumptions, Entry, Mode, Summary};

/// A summary keeps this many sections of one variable for each mode, and expressions with this many parts.
const MOST_SECTIONS: usize = 8;
const LONGEST: usize = 100;

impl Walker<'_, '_> {
    /// Lists the references of a call that the unit at hand makes, given the callee's frame.
    pub(super) fn apply_summary(&mut self, call: &Call, callee: &Frame) {
        let (instance, effects) = (self.instance, self.instance.effects);
        let mut assumptions = Assumptions { context: CallingContext::default(), constants: Vec::new() };
        assumptions.context.overlaps =
            instance.context.overlaps.across(effects, instance.id, call, callee.unit);
        for &param in &effects.program.units[callee.unit].params {
            match callee.bindings.get(&param) {
                Some(Binding::Procedure(given)) => {
                    _ = assumptions.context.procedures.insert(param, given.clone())
                }
                Some(Binding::Scalar(slot)) => {
                    let value = self.values.get(slot).and_then(Value::as_constant);
                    assumptions.constants.extend(value.map(|value| (param, value)));
                }
                _ => {}
            }
        }
        let make = |assumptions: &Assumptions| summarise(effects, callee.unit, assumptions);
        for entry in effects.summaries.get_or_make(callee.unit, assumptions, make).iter() {
            let actual = callee.sources.get(&entry.var).copied();
            let is_array = effects.program.units[callee.unit].vars[entry.var].is_array();
            self.source = if is_array { self.unfollowed(callee.unit, actual) } else { actual };
            match entry.mode {
                Mode::MustWrite => self.apply_entry(callee, entry),
                _ => self.maybe(|this| this.apply_entry(callee, entry)),
            }
        }
        self.source = None;
    }

    fn apply_entry(&mut self, callee: &Frame, entry: &Entry) {
        let Some(start) = self.resolve(callee, entry.var, None) else { return };
        let Some(elements) = &entry.elements else {
            let part = self.past(start.var);
            let update = entry.update.clone().filter(|_| start.alike);
            return self.record(part, entry.mode != Mode::Reads, false, update, None);
        };
        self.applies_summary = true;
        let range = |[first, last]: &[Expr; 2]| {
            let lowest = self.value(callee, first);
            (lowest.clone(), if first == last { lowest } else { self.value(callee, last) })
        };
        let block: Rectangle = elements.iter().map(range).collect();
        self.applies_summary = false;
        self.sweep(callee, entry, &block, Vec::new());
    }

    /// Makes the reference in a loop over each of a block's dimensions. `later` has the subscripts that follow those.
    fn sweep(&mut self, callee: &Frame, entry: &Entry, block: &[(Value, Value)], mut later: Vec<Value>) {
        match block.split_last() {
            None => {
                let Some(part) = self.resolve(callee, entry.var, Some(later)) else { return };
                let update = entry.update.clone().filter(|_| part.alike);
                let part = Part { spills: part.spills || entry.spills, ..part };
                // A write that may not happen stands in a branch of its own, where it covers only the read that follows.
                let replaces = entry.mode == Mode::MustWrite || entry.is_read_back;
                self.record(part.clone(), entry.mode != Mode::Reads, replaces, update.clone(), None);
                if entry.is_read_back {
                    self.record(part, false, false, update, None);
                }
            }
            Some(((start, end), earlier)) if start == end => {
                later.insert(0, start.clone());
                self.sweep(callee, entry, earlier, later);
            }
            Some(((start, end), earlier)) => self.scoped(None, true, false, |this, scope| {
                let (start, end, step) = (start.clone(), end.clone(), Value::constant(1));
                let last = this.enter_range([&start, &end, &step]);
                let index = this.footprint.symbols.push(Symbol::Index(scope));
                this.footprint.scopes[scope].range = Some(Range { index, start, end, last, step });
                later.insert(0, Value::symbol(index));
                this.sweep(callee, entry, earlier, later);
            }),
        }
    }
}

fn summarise(effects: &Effects, unit: UnitId, assumptions: &Assumptions) -> Summary {
    let instance = Instance::new(effects, unit, &assumptions.context);
    let body = &instance.unit().body;
    let mut walker = Walker::new(&instance, body, Purpose::Summary);
    walker.values.extend(assumptions.constants.iter().map(|&(var, value)| (Slot::Own(var), value.into())));
    let footprint = walker.finish(body);

    let mut by_var = BTreeMap::<VarId, Vec<&Reference>>::new();
    for reference in footprint.references.values() {
        let is_dummy = instance.unit().vars[reference.var].storage == Storage::Dummy;
        if is_dummy || matches!(reference.loc, Loc::Class(_)) {
            by_var.entry(reference.var).or_default().push(reference);
        }
    }
    let mut stages: [Summary; 3] = Default::default();
    for references in by_var.values() {
        let loc = references[0].loc;
        let has_one_name = assumptions.context.overlaps.partners(loc).next().is_none()
            && !matches!(loc, Loc::Class(class) if instance.vars_of(class).len() > 1);
        stages
            .iter_mut()
            .zip(footprint.entries(references, has_one_name))
            .for_each(|(all, own)| all.extend(own));
    }
    stages.into_iter().flatten().collect()
}

/// Blocks that together hold some elements.
#[derive(Default)]
struct Union {
    blocks: Vec<Rectangle>,
    /// Whether there may be any other element too.
    is_open: bool,
}

impl Footprint<'_> {
    /// What the references to one variable come to: the writes that precede all reads, the reads, and the other writes.
    fn entries(&self, references: &[&Reference], has_one_name: bool) -> [Vec<Entry>; 3] {
        let (first, spills) = (references[0], references.iter().any(|each| each.spills));
        let (var, rank) = (first.var, first.subscripts.len());
        let update =
            first.update.clone().filter(|_| references.iter().all(|each| each.update == first.update));
        let flow = self.flow_through(&self.tree, var, rank);
        let has_covered_read = references.iter().filter(|each| !each.writes).count() > flow.exposed.len();
        let entry = |mode, elements| {
            let is_read_back = has_covered_read && mode != Mode::Reads;
            Entry { var, elements, mode, is_read_back, spills, update: update.clone() }
        };
        let sure = |blocks: Vec<Rectangle>| -> Vec<Rectangle> {
            blocks.into_iter().filter(|block| self.elements(block).is_some()).take(MOST_SECTIONS).collect()
        };
        let must = |block: &Rectangle| entry(Mode::MustWrite, self.elements(block));
        let may = |mode, union: Union| {
            let mut all: Vec<_> = union.blocks.iter().map(|block| self.elements(block)).collect();
            // A scalar that starts an array stands for any of that.
            let is_open = union.is_open || all.contains(&None) || rank == 0 && spills && !all.is_empty();
            all.retain(Option::is_some);
            all.into_iter().chain(is_open.then_some(None)).map(move |elements| entry(mode, elements))
        };

        let first_read = flow.exposed.iter().map(|read| read.0).min();
        let before =
            self.tree.iter().take_while(|node| first_read.is_some_and(|read| !holds(node, read))).count();
        let early =
            sure(self.flow_through(&self.tree[..if has_one_name { before } else { 0 }], var, rank).written);
        let mut late = sure(flow.written);
        late.retain(|block| !early.contains(block));

        let (mut reads, mut writes) = (Union::default(), Union::default());
        for (id, left) in flow.exposed {
            let left = left.and_then(|left| self.fixed(&left, &self.references[id]));
            self.include(&mut reads, left.or_else(|| self.reach(&self.references[id])));
        }
        for write in references.iter().filter(|each| each.writes) {
            let is_new = |block: &Rectangle| {
                rank == 0 && spills || !early.iter().chain(&late).any(|known| self.contains(known, block))
            };
            match self.reach(write) {
                Some(block) if !is_new(&block) => {}
                block => self.include(&mut writes, block),
            }
        }
        [
            early.iter().map(must).collect(),
            may(Mode::Reads, reads).collect(),
            late.iter().map(must).chain(may(Mode::MayWrite, writes)).collect(),
        ]
    }

    /// A block with invariant bounds that holds all that a reference touches.
    fn reach(&self, reference: &Reference) -> Option<Rectangle> {
        let block: Rectangle =
            reference.subscripts.iter().map(|index| (index.clone(), index.clone())).collect();
        self.fixed(&block, reference)
    }

    /// A block with invariant bounds that holds another, wherever a reference is made.
    fn fixed(&self, block: &Rectangle, reference: &Reference) -> Option<Rectangle> {
        let end = |value: &Value, side: Side| {
            self.bound(value, side == Side::Upper, &|sym| self.is_made_in(sym, None)).or_else(|| {
                match self.most(&(value.clone() * sign(side)), reference.facts)? {
                    Limit::At(limit) => Some(limit * sign(side)),
                    _ => None,
                }
            })
        };
        block.iter().map(|(lo, hi)| Some((end(lo, Side::Lower)?, end(hi, Side::Upper)?))).collect()
    }

    /// Adds a block, or with `None` any element. Where there are too many, neighbours give way to their hull.
    fn include(&self, union: &mut Union, block: Option<Rectangle>) {
        let Some(block) = block else { return union.is_open = true };
        if union.blocks.iter().any(|known| self.contains(known, &block)) {
            return;
        }
        union.blocks.retain(|known| !self.contains(&block, known));
        union.blocks.push(block);
        if union.blocks.len() > MOST_SECTIONS {
            for block in std::mem::take(&mut union.blocks) {
                match union.blocks.iter_mut().find_map(|known| Some((hull(known, &block)?, known))) {
                    Some((hull, known)) => *known = hull,
                    None => union.blocks.push(block),
                }
            }
            union.is_open |= union.blocks.len() > MOST_SECTIONS;
            union.blocks.truncate(MOST_SECTIONS);
        }
    }

    /// Writes out a block, if a caller can evaluate its bounds.
    fn elements(&self, block: &Rectangle) -> Option<Vec<[Expr; 2]>> {
        let end = |value: &Value| {
            let expr = self.is_invariant(value).then(|| self.expr(value))?;
            let (mut parts, mut needs_callee) = (0, false);
            visit::exprs(Operand::Expr(&expr), &mut |part| {
                parts += 1;
                needs_callee |= matches!(part.kind, ExprKind::Field(..));
            });
            (parts <= LONGEST && !needs_callee).then_some(expr)
        };
        block.iter().map(|(lo, hi)| Some([end(lo)?, end(hi)?])).collect()
    }
}

fn holds(node: &Node, reference: RefId) -> bool {
    match node {
        Node::Reference(own) => *own == reference,
        Node::Scope(_, body) => body.iter().any(|node| holds(node, reference)),
        Node::Either(branches, _) => branches.iter().flatten().any(|node| holds(node, reference)),
        Node::Stop => false,
    }
}

/// The least block that holds two, if their bounds differ by constants.
fn hull(a: &Rectangle, b: &Rectangle) -> Option<Rectangle> {
    let range = |(a, b): (&(Value, Value), &(Value, Value))| {
        let (below, above) = ((b.0.clone() - &a.0).as_constant()?, (b.1.clone() - &a.1).as_constant()?);
        Some((a.0.clone() + below.min(0), a.1.clone() + above.max(0)))
    };
    a.iter().zip(b).map(range).collect()
}
