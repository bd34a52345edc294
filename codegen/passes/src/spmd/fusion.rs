//! Pipelined fusion: neighbouring nests run a tile of iterations each at a time, so that each finds in the cache
//! what the one before has left.
//!
//! The runtime decides who runs which iterations when, by the sections of the arrays that it is told
//! of. Here it is made sure that the nests have nothing else to do with one another.

use std::collections::BTreeSet;

use oxyc_analysis::alias_classes::Loc;
use oxyc_analysis::plan::nest::{Merge, Nest, Role};
use oxyc_ir::build::Code;
use oxyc_ir::{BinaryOp, Block, Expr, Stmt, StmtKind, Type, visit};

use super::code;
use super::runtime as rt;
use super::version::Lowerer;
use super::words::number;

const MOST_NESTS: usize = 8;

/// What a nest, or an assignment between two, does to the unit's variables.
#[derive(Default)]
struct SideEffects {
    touched: BTreeSet<Loc>,
    written: BTreeSet<Loc>,
    /// The arrays whose sections the runtime compares.
    described: BTreeSet<Loc>,
    /// What each iteration writes before it reads it, and nothing reads afterwards.
    scratch: BTreeSet<Loc>,
}

impl SideEffects {
    fn is_apart_from(&self, other: &SideEffects) -> bool {
        let mut common =
            self.written.intersection(&other.touched).chain(other.written.intersection(&self.touched));
        common.all(|loc| {
            self.described.contains(loc) && other.described.contains(loc)
                || self.scratch.contains(loc) && other.scratch.contains(loc)
        })
    }
}

impl<'a, 'p> Lowerer<'_, 'a, 'p> {
    /// The statements at the start of a block that make a fusion of two nests or more.
    pub fn find_fusion(&self, block: &'p [Stmt]) -> Option<&'p [Stmt]> {
        let (mut members, mut length) = (Vec::<SideEffects>::new(), 0);
        for (at, stmt) in block.iter().enumerate() {
            let (side_effects, is_nest) = match self.nest_of(stmt) {
                Some(nest) if self.may_take_turns(nest) => (self.side_effects_of_nest(nest), true),
                None if at > 0 && self.is_plain_assignment(stmt) => (self.side_effects_of(stmt), false),
                _ => break,
            };
            if members.len() == MOST_NESTS
                || !members.iter().all(|earlier| earlier.is_apart_from(&side_effects))
            {
                break;
            }
            if members.iter().any(|earlier| !earlier.described.is_disjoint(&side_effects.described)) {
                length = at + 1;
            }
            members.extend(is_nest.then_some(side_effects));
        }
        (length > 0).then(|| &block[..length])
    }

    pub fn fuse(&mut self, stmts: &'p [Stmt]) -> Block {
        let (mut code, mut executors, mut endings) = (Code::new(stmts[0].span), Vec::new(), Block::new());
        for stmt in stmts {
            let Some(nest) = self.nest_of(stmt) else {
                code.block.extend(code::serial(std::slice::from_ref(stmt)));
                continue;
            };
            let parts = self.parts_of_nest(
                nest,
                if executors.is_empty() { &rt::NEST_START } else { &rt::NEST_START_BEHIND },
                None,
            );
            code.block.extend(parts.opening);
            executors.push(parts.executor);
            endings.extend(parts.ending);
        }
        let (turn, count) = (self.unit.new_temporary("turn", Type::LONG), number(executors.len()));
        let turn_is = |op, number: i64| Expr::binary(op, self.unit.load(turn), Expr::long(number));
        let mut each = Code::new(code.span);
        for (number, executor) in (1..).zip(executors) {
            each.push(StmtKind::If(turn_is(BinaryOp::Eq, number), executor, Block::new()));
        }
        [&mut code, &mut each].into_iter().for_each(|code| code.ask(turn, &rt::NEXT_TILE, [count.clone()]));
        code.push(StmtKind::While(turn_is(BinaryOp::Ne, 0), each.block));
        [code.block, endings].concat()
    }

    fn nest_of(&self, stmt: &Stmt) -> Option<&'a Nest<'p>> {
        self.version.nests.get(&stmt.id)
    }

    /// Whether its PEs go through one stretch each, and send nothing before they are done.
    fn may_take_turns(&self, nest: &Nest) -> bool {
        let root = &nest.loops[0];
        let mut is_alone = true;
        visit::stmts(root.body(), &mut |stmt| {
            is_alone &= !matches!(stmt.kind, StmtKind::Call(_)) && self.nest_of(stmt).is_none()
        });
        // The iterations at the edges come last, so no value may depend on which ran when.
        let is_unordered = root.merges.iter().all(|merge| matches!(merge.1, Merge::Reduce(_)));
        is_alone
            && root.counted().is_some_and(|counted| counted.step.as_int() == Some(1))
            && root.axes() != 0
            && root.placement.is_split()
            && nest.loops[1..].iter().all(|inner| inner.merges.is_empty())
            && nest.accesses.iter().all(|access| access.role == Role::Plain && !access.inspected)
            && is_unordered
            && nest.handler.is_none()
            && nest.wavefront.is_none()
            && nest.batches.is_empty()
            && !self.may_fall_back(nest)
            && !nest.in_order
            && self.is_described_by_untracked(nest)
    }

    fn is_plain_assignment(&self, stmt: &Stmt) -> bool {
        let mut is_untracked = true;
        for part in visit::parts(stmt) {
            visit::places(part, &mut |place| is_untracked &= !self.is_tracked(place.var));
        }
        matches!(stmt.kind, StmtKind::Assign(..)) && is_untracked
    }

    fn side_effects_of(&self, stmt: &Stmt) -> SideEffects {
        let (instance, alone) = (self.instance, std::slice::from_ref(stmt));
        let touched = instance.effects.of_block(instance.id, alone).all().collect();
        SideEffects { touched, written: instance.written_by(alone), ..SideEffects::default() }
    }

    fn side_effects_of_nest(&self, nest: &Nest) -> SideEffects {
        let (instance, mut side_effects) = (self.instance, self.side_effects_of(nest.loops[0].stmt));
        let arrays = nest.accesses.iter().map(|access| access.section.var);
        side_effects.described =
            arrays.clone().filter(|&var| self.is_tracked(var)).map(|var| instance.loc(var)).collect();
        let mut lasting: Vec<_> = arrays.collect();
        for each in &nest.loops {
            lasting.extend(each.counted().filter(|_| each.keeps_index).map(|counted| counted.var));
            lasting.extend(each.inductions.iter().map(|induction| induction.0));
            lasting.extend(each.merges.iter().map(|merge| merge.0));
        }
        let lasting: BTreeSet<Loc> = lasting.into_iter().map(|var| instance.loc(var)).collect();
        // A scalar may still give the loop its bounds before the iterations use it.
        let mut bounds = BTreeSet::new();
        for part in visit::parts(nest.loops[0].stmt) {
            visit::places(part, &mut |place| bounds.extend([instance.loc(place.var)]));
        }
        let named = instance.effects.of_block(instance.id, std::slice::from_ref(nest.loops[0].stmt)).writes;
        let has_one_name = |loc: Loc| instance.context.overlaps.partners(loc).next().is_none();
        let is_scratch = |loc: &Loc| !lasting.contains(loc) && !bounds.contains(loc) && has_one_name(*loc);
        side_effects.scratch = named.iter().copied().filter(is_scratch).collect();
        side_effects
    }
}
