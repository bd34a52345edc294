//! What a loop's calls of the runtime are part of: output, input, an internal file, or drawing a random number.

use std::collections::HashMap;
use std::ops::Range;

use oxyc_ir::library;
use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Call, Callee, Effect, Expr, RuntimeFn, Stmt, StmtId, StmtKind, UnitId, visit};

use crate::effects::Effects;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Kinds {
    pub output: bool,
    pub input: bool,
    pub internal: bool,
    pub random: bool,
}

const NONE: Kinds = Kinds { output: false, input: false, internal: false, random: false };

impl Kinds {
    pub fn and(self, other: Kinds) -> Kinds {
        Kinds {
            output: self.output | other.output,
            input: self.input | other.input,
            internal: self.internal | other.internal,
            random: self.random | other.random,
        }
    }

    /// Whether it moves the runtime's own state on, so that the lead must do it too.
    pub fn is_for_lead(self) -> bool {
        self.input || self.random
    }
}

/// Of each call in a loop and in its callees.
#[derive(Default)]
pub struct Dealings {
    calls: HashMap<StmtId, Kinds>,
    units: HashMap<UnitId, Kinds>,
}

pub fn runtime_call(stmt: &Stmt) -> Option<(&'static RuntimeFn, &[Arg])> {
    match &stmt.kind {
        StmtKind::Call(Call { callee: Callee::Runtime(function), args, .. }) => Some((function, args)),
        _ => None,
    }
}

/// If a statement begins a transfer: what kind, and its unit.
fn begins(stmt: &Stmt) -> Option<(Kinds, &Expr)> {
    use library::*;
    let (function, [Arg::Value(unit), ..]) = runtime_call(stmt)? else { return None };
    let writers = [&WRITE_LIST, &WRITE_FORMATTED, &WRITE_UNFORMATTED, &WRITE_NAMELIST, &FLUSH_BEGIN];
    let is_read = [&READ_LIST, &READ_FORMATTED, &READ_UNFORMATTED, &READ_NAMELIST].contains(&function);
    let kinds = match is_read || writers.contains(&function) {
        false => return None,
        true if unit.as_int() == Some(INTERNAL_UNIT) => Kinds { internal: true, ..NONE },
        true => Kinds { input: is_read, output: !is_read, ..NONE },
    };
    Some((kinds, unit))
}

/// The unit that a statement starts to write to.
pub fn unit_written(stmt: &Stmt) -> Option<&Expr> {
    begins(stmt).filter(|(kinds, _)| kinds.output).map(|(_, unit)| unit)
}

pub fn ends_transfer(stmt: &Stmt) -> bool {
    runtime_call(stmt)
        .is_some_and(|(function, _)| [&library::IO_END, &library::IO_END_INTERNAL].contains(&function))
}

fn asks_outcome(stmt: &Stmt) -> bool {
    let questions = [&library::IO_STATUS, &library::IO_MESSAGE, &library::IO_SIZE];
    runtime_call(stmt).is_some_and(|(function, _)| questions.contains(&function))
}

/// The runs of a block's statements that each make one transfer to or from an internal file.
pub(super) fn internal_transfers(block: &[Stmt]) -> Vec<Range<usize>> {
    let (mut open, mut found) = (Vec::new(), Vec::new());
    for (at, stmt) in block.iter().enumerate() {
        if let Some((kinds, _)) = begins(stmt) {
            open.push((at, kinds));
        } else if ends_transfer(stmt)
            && let Some((start, Kinds { internal: true, .. })) = open.pop()
        {
            let questions = block[at..].iter().take_while(|later| begins(later).is_none());
            let last = questions.enumerate().filter(|(_, later)| asks_outcome(later)).last();
            found.push(start..at + 1 + last.map_or(0, |(past, _)| past));
        }
    }
    found
}

impl Dealings {
    /// The error is where the block deals with the world in a way that cannot be done ahead of time.
    pub(super) fn new(effects: &Effects, unit: UnitId, block: &[Stmt]) -> Result<Dealings, Span> {
        let mut dealings = Dealings::default();
        dealings.scan(effects, unit, block)?;
        Ok(dealings)
    }

    /// Of a call, with all that it leads to.
    pub fn of(&self, stmt: &Stmt) -> Kinds {
        self.calls.get(&stmt.id).copied().unwrap_or_default()
    }

    pub fn of_block(&self, block: &[Stmt]) -> Kinds {
        let mut all = NONE;
        visit::stmts(block, &mut |stmt| all = all.and(self.of(stmt)));
        all
    }

    fn scan(&mut self, effects: &Effects, unit: UnitId, block: &[Stmt]) -> Result<Kinds, Span> {
        let mut calls = Vec::new();
        visit::stmts(block, &mut |stmt| {
            if let StmtKind::Call(call) = &stmt.kind {
                calls.push((stmt, call));
            }
        });
        let (mut open, mut last, mut all) = (Vec::new(), NONE, NONE);
        for (stmt, call) in calls {
            open.extend(begins(stmt).map(|(kinds, _)| kinds));
            let kinds = match &call.callee {
                Callee::Runtime(function) if matches!(function.effect, Effect::Pure | Effect::Stop) => NONE,
                _ if ends_transfer(stmt) => {
                    last = open.pop().ok_or(stmt.span)?;
                    last
                }
                // Nobody knows yet how output will fare.
                _ if asks_outcome(stmt) => Some(last).filter(|last| !last.output).ok_or(stmt.span)?,
                Callee::Runtime(function) => of_function(function, open.last().copied()).ok_or(stmt.span)?,
                callee => self.of_callees(effects, unit, callee, stmt.span)?,
            };
            self.calls.insert(stmt.id, kinds);
            all = all.and(kinds);
        }
        Ok(all)
    }

    fn of_callees(
        &mut self,
        effects: &Effects,
        unit: UnitId,
        callee: &Callee,
        at: Span,
    ) -> Result<Kinds, Span> {
        let (targets, mut all) = (effects.calls.targets(unit, callee), NONE);
        if targets.externals.iter().any(|name| effects.program.foreign.host.contains(name)) {
            return Err(at);
        }
        for id in targets.units {
            let side_effects = effects[id].side_effects;
            let kinds = match self.units.get(&id) {
                Some(&known) => known,
                None if side_effects
                    .output
                    .or(side_effects.outside)
                    .or(side_effects.error_exit)
                    .is_none() =>
                {
                    NONE
                }
                // All that it may do is taken for output until it has been scanned.
                None if effects.calls.is_recursive(id) && side_effects.outside.is_some() => return Err(at),
                None => {
                    self.units.insert(id, Kinds { output: true, ..NONE });
                    self.scan(effects, id, &effects.program.units[id].body)?
                }
            };
            self.units.insert(id, kinds);
            all = all.and(kinds);
        }
        Ok(all)
    }
}

/// `open` is the transfer that is under way.
fn of_function(function: &RuntimeFn, open: Option<Kinds>) -> Option<Kinds> {
    use library::*;
    if [&RAND, &IRAND, &SRAND, &RANDOM_NUMBER, &RANDOM_NUMBER16, &RANDOM_PUT, &RANDOM_GET].contains(&function)
    {
        Some(Kinds { random: true, ..NONE })
    } else if [&FLUSH_UNIT, &FLUSH_ALL].contains(&function) {
        Some(Kinds { output: true, ..NONE })
    } else if [
        &OPEN_BEGIN,
        &CLOSE_BEGIN,
        &REWIND_BEGIN,
        &BACKSPACE_BEGIN,
        &ENDFILE_BEGIN,
        &INQUIRE_UNIT,
        &INQUIRE_FILE,
    ]
    .contains(&function)
    {
        None
    } else {
        open.filter(|open| library::is_transfer(function) && !(open.output && function == &IO_HANDLE))
    }
}
