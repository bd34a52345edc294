//! A lead whose sequences are jumped ahead. It runs twice for a chunk, to learn what an iteration does to them.

use oxyc_analysis::plan::stages::Sequence;
use oxyc_ir::build::{self, Code};
use oxyc_ir::library::stages as rt;
use oxyc_ir::{Arg, BinaryOp, Block, Expr, Type, Unit, VarId, fold};

use crate::spmd::words::{address, number};

struct Seed {
    sequence: Sequence,
    /// Its value at the start of the chunk, and what an iteration makes of 1 and of 2.
    first: VarId,
    images: [VarId; 2],
}

pub struct Jumps {
    seeds: Vec<Seed>,
    /// The state of the runtime's generators at the start of the chunk, and how often an iteration draws from each.
    random: Option<(VarId, [VarId; 2])>,
    /// The iteration that the sequences are ready for.
    pub next: VarId,
}

impl Jumps {
    pub fn new(unit: &mut Unit, sequences: &[Sequence], random: Option<VarId>) -> Jumps {
        let seed = |&sequence: &Sequence| Seed {
            sequence,
            first: unit.new_temporary("first_seed", unit.vars[sequence.var].ty),
            images: [(); 2].map(|()| unit.new_temporary("image", Type::LONG)),
        };
        Jumps {
            seeds: sequences.iter().map(seed).collect(),
            random: random.map(|state| (state, [(); 2].map(|()| unit.new_temporary("draws", Type::LONG)))),
            next: unit.new_temporary("next_slot", Type::LONG),
        }
    }

    /// Notes where the chunk starts. It gives the condition that each seed is one of its sequence.
    pub fn begin(&self, unit: &Unit, code: &mut Code) -> Expr {
        self.random.into_iter().for_each(|(state, _)| code.call(&rt::RANDOM_SAVE, [address(state)]));
        let mut tests = Vec::new();
        for Seed { sequence: Sequence { var, modulus, least }, first, .. } in &self.seeds {
            code.assign(*first, unit.load(*var));
            if let Some(least) = least {
                let (seed, bound) =
                    (unit.load(*var), |value| fold::convert(Expr::long(value), unit.vars[*var].ty));
                tests.push(Expr::binary(BinaryOp::Ge, seed.clone(), bound(*least)));
                tests.push(Expr::binary(BinaryOp::Le, seed.clone(), bound((modulus - 1) as i64)));
                let whole = seed.clone().to(Type::LONG).to(seed.ty);
                tests.extend((!seed.ty.is_int()).then(|| Expr::binary(BinaryOp::Eq, whole, seed)));
            }
        }
        build::all(tests)
    }

    /// `lead` makes the code of one iteration.
    pub fn probe(&self, unit: &mut Unit, mut lead: impl FnMut(&mut Unit) -> Block, code: &mut Code) {
        for start in 1..=if self.seeds.is_empty() { 1 } else { 2 } {
            for Seed { sequence, .. } in &self.seeds {
                code.assign(sequence.var, Expr::whole(unit.vars[sequence.var].ty, start as i8));
            }
            code.block.extend(lead(unit));
            for Seed { sequence, images, .. } in &self.seeds {
                code.assign(images[start - 1], unit.load(sequence.var).to(Type::LONG));
            }
            if let Some((state, draws)) = self.random.filter(|_| start == 1) {
                code.call(&rt::RANDOM_DISTANCES, [address(state), address(draws[0]), address(draws[1])]);
            }
        }
    }

    /// Has the next [`Self::recall`] go from the start of the chunk.
    pub fn forget(&self, code: &mut Code) {
        code.assign(self.next, Expr::long(i64::MAX));
    }

    /// Readies the sequences for an iteration.
    pub fn recall(&self, unit: &mut Unit, slot: &Expr, code: &mut Code) {
        let (next, jumped) = (unit.load(self.next), unit.new_temporary("jumped", Type::LONG));
        let slot_is = |op| Some(Expr::binary(op, slot.clone(), next.clone()));
        let distance = Arg::Value(build::sub(slot, &next));
        code.when(slot_is(BinaryOp::Ne), |code| {
            code.when(slot_is(BinaryOp::Lt), |code| {
                self.seeds.iter().for_each(|seed| code.assign(seed.sequence.var, unit.load(seed.first)));
                self.random
                    .into_iter()
                    .for_each(|(state, _)| code.call(&rt::RANDOM_RESTORE, [address(state)]));
                code.assign(self.next, Expr::long(0));
            });
            code.when(slot_is(BinaryOp::Gt), |code| {
                for (position, Seed { sequence, images, .. }) in self.seeds.iter().enumerate() {
                    let (seed, [first, second]) =
                        (unit.load(sequence.var), images.map(|var| Arg::Value(unit.load(var))));
                    let (value, modulus) =
                        (Arg::Value(seed.clone().to(Type::LONG)), number(sequence.modulus as i64));
                    code.ask(
                        jumped,
                        &rt::JUMP_SEED,
                        [number(position), value, distance.clone(), first, second, modulus],
                    );
                    code.assign(sequence.var, unit.load(jumped).to(seed.ty));
                }
                if let Some((_, draws)) = self.random {
                    let total = |var| Arg::Value(build::mul(unit.load(var), build::sub(slot, &next)));
                    code.call(&rt::RANDOM_JUMP, draws.map(total));
                }
            });
        });
    }
}
