//! The sets of indices of `FORALL` and `DO CONCURRENT`, which are settled before the statements in them run.

use oxyc_ir::*;

use super::array::Array;
use super::code::Builder;
use super::overlap::{calls_procedure, changed};

pub struct Indices {
    /// What the ranges need.
    pub setup: Block,
    /// From the innermost loop out.
    pub ranges: Vec<(VarId, [Expr; 3])>,
    /// The mask, after what it needs.
    pub mask: (Block, Expr),
}

/// A statement in a `FORALL`.
pub enum Step {
    /// The code for one value of the indices, and the variable that it assigns to.
    Assign(Block, VarId),
    Forall(Indices, Vec<Step>),
    /// Code that is run for all indices several times over, each time after some that is run once. It may change anything.
    Passes(Vec<[Block; 2]>),
}

/// How loops go through the indices of one `FORALL`.
#[derive(Clone)]
enum Level<'i> {
    Ranges(&'i Indices),
    /// The values of each of its indices and of those around it.
    Listed(Vec<(VarId, Array)>),
}

impl Step {
    fn targets(&self) -> Vec<VarId> {
        match self {
            Step::Assign(_, target) => vec![*target],
            Step::Forall(_, steps) => steps.iter().flat_map(Step::targets).collect(),
            Step::Passes(_) => Vec::new(),
        }
    }

    fn has_passes(&self) -> bool {
        match self {
            Step::Forall(_, steps) => steps.iter().any(Step::has_passes),
            step => matches!(step, Step::Passes(_)),
        }
    }
}

impl Builder<'_> {
    /// Each assignment is done for all indices before the next one starts.
    pub fn forall(&mut self, indices: &Indices, steps: Vec<Step>) {
        self.forall_within(Vec::new(), indices, steps);
    }

    fn forall_within<'i>(&mut self, mut levels: Vec<Level<'i>>, indices: &'i Indices, steps: Vec<Step>) {
        levels.push(Level::Ranges(indices));
        let targets: Vec<_> = steps.iter().flat_map(Step::targets).collect();
        let header = self.loops(&levels, Block::new());
        if steps.iter().any(Step::has_passes) || targets.len() > 1 && self.depends_on(&header, &targets) {
            levels = vec![self.list_indices(&levels)];
        }
        for step in steps {
            match step {
                Step::Assign(body, target) => {
                    let nest = self.loops(&levels, body);
                    self.all_at_once(nest, target);
                }
                Step::Forall(inner, steps) => self.forall_within(levels.clone(), &inner, steps),
                Step::Passes(passes) => {
                    for [first, body] in passes {
                        let nest = self.loops(&levels, body);
                        self.block.extend(first.into_iter().chain(nest));
                    }
                }
            }
        }
    }

    /// The loops of a `DO CONCURRENT`. What must come before them is emitted.
    pub fn concurrent(&mut self, mut indices: Indices, body: Block) -> Block {
        let (mut mask, holds) = indices.mask.clone();
        mask.push(Stmt::new(self.span, StmtKind::If(holds, Block::new(), Block::new())));
        let mut written = changed(&body);
        if calls_procedure(&body) {
            written.extend(self.unit.vars.keys().filter(|&var| self.is_global(var)));
        }
        self.block.append(&mut indices.setup);
        for bound in indices.ranges.iter_mut().rev().skip(1).flat_map(|range| &mut range.1) {
            *bound = self.steady(bound.clone());
            let mut may_change = false;
            visit::vars(visit::Part::Expr(bound), &mut |var| may_change |= written.contains(&var));
            if may_change {
                *bound = self.keep("bound", bound.clone());
            }
        }
        let mut level = Level::Ranges(&indices);
        if self.depends_on(&mask, &Vec::from_iter(written)) {
            level = self.list_indices(&[level]);
        }
        self.loops(&[level], body)
    }

    fn depends_on(&self, block: &[Stmt], vars: &[VarId]) -> bool {
        let mut found = calls_procedure(block) && vars.iter().any(|&var| self.is_global(var));
        visit::block_places(block, &mut |place| {
            found |= vars.iter().any(|&var| self.may_overlap(place.var, var))
        });
        found
    }

    fn list_indices(&mut self, levels: &[Level]) -> Level<'static> {
        let vars = levels.iter().flat_map(|level| match level {
            Level::Ranges(indices) => indices.ranges.iter().map(|range| range.0).collect::<Vec<_>>(),
            Level::Listed(lists) => lists.iter().map(|list| list.0).collect(),
        });
        let lists: Vec<_> = vars.map(|var| (var, self.list(self.unit.vars[var].ty, None, None))).collect();
        let note = self.capture(|code| {
            lists.iter().for_each(|(var, list)| code.push(list, code.unit.load(*var).into()));
        });
        let nest = self.loops(levels, note);
        self.block.extend(nest);
        Level::Listed(lists.iter().map(|(var, list)| (*var, self.listed(list))).collect())
    }

    fn loops(&mut self, levels: &[Level], body: Block) -> Block {
        levels.iter().rfold(body, |body, level| match level {
            Level::Ranges(Indices { setup, ranges, mask }) => {
                let [mut setup, mut nest] = [setup.clone(), mask.0.clone()];
                [&mut setup, &mut nest].into_iter().for_each(|copy| build::relabel(&mut self.unit, copy));
                nest.extend(build::guarded(self.span, vec![mask.1.clone()], body));
                for (var, range) in ranges {
                    nest = vec![build::counted(self.span, *var, range.clone(), nest)];
                }
                setup.into_iter().chain(nest).collect()
            }
            Level::Listed(lists) => self.capture(|code| {
                code.for_each(&lists[0].1.axes, |code, at| {
                    for (var, values) in lists {
                        let value = values.at(code, at).number();
                        code.set(*var, value);
                    }
                    code.block.extend(body);
                })
            }),
        })
    }
}
