//! Has each statement counted as it runs, and each array element noted for the model of the cache.

use oxyc_analysis::operations::{Operation, Operations};
use oxyc_ir::build;
use oxyc_ir::library::{TRACE_COUNT, TRACE_TOUCH};
use oxyc_ir::source::Span;
use oxyc_ir::{Arg, Block, Callee, Program, StmtKind, Storage, Unit};

use super::int;
use super::sites::Sites;
use crate::spmd::packing::before_packing;
use crate::spmd::runtime::NEED_ELEMENT;

const NAMES: [(Operation, &str); 9] = {
    use Operation::*;
    [
        (Add, "add"),
        (Multiply, "multiply"),
        (Single, "single"),
        (Divide, "divide"),
        (Function, "function"),
        (Integer, "integer"),
        (Branch, "branch"),
        (Call, "call"),
        (Element, "element"),
    ]
};

/// Gives the description's record of each counted statement.
pub fn insert(program: &mut Program, sites: &mut Sites) -> Vec<String> {
    let mut counter = Counter { sites, records: Vec::new() };
    for unit in program.units.values_mut() {
        // Which arrays would share a place on the stack depends on the back end, and the cache would tell.
        let is_reentered = unit.recursive;
        for var in unit
            .vars
            .values_mut()
            .filter(|var| var.is_array() && var.storage == Storage::Local && !is_reentered)
        {
            var.storage = Storage::Static(Vec::new());
        }
        let body = std::mem::take(&mut unit.body);
        unit.body = counter.block(body, unit, Span::default());
    }
    counter.records
}

struct Counter<'a, 'b> {
    sites: &'a mut Sites<'b>,
    records: Vec<String>,
}

impl Counter<'_, '_> {
    /// Statements of no source line are charged to `outer`.
    fn block(&mut self, block: Block, unit: &Unit, outer: Span) -> Block {
        let mut counted = Block::new();
        for mut stmt in block {
            let span = if stmt.span == Span::default() { outer } else { stmt.span };
            let own = match &stmt.kind {
                StmtKind::Call(call) if call.callee == Callee::Runtime(&NEED_ELEMENT) => {
                    Operations::only(Operation::Call, 2)
                }
                // A PE of the modelled machine would use a plain local index.
                _ => Operations::seen_through(&stmt, unit, before_packing),
            };
            stmt.blocks_mut().for_each(|inner| *inner = self.block(std::mem::take(inner), unit, span));
            match &mut stmt.kind {
                StmtKind::While(_, body) => drop(body.splice(..0, self.calls(own, span))),
                StmtKind::Do(counted_loop) => {
                    counted_loop.body.splice(..0, self.calls(Operations::only(Operation::Branch, 1), span));
                    counted.extend(self.calls(own, span));
                }
                _ => counted.extend(self.calls(own, span)),
            }
            counted.push(stmt);
        }
        counted
    }

    fn calls(&mut self, operations: Operations, span: Span) -> Block {
        if operations.is_empty() {
            return Block::new();
        }
        let count = build::call(span, &TRACE_COUNT, [int(self.records.len())], None);
        self.records.push(record(&operations, self.sites.of(span)));
        let touch = |(place, bytes)| build::call(span, &TRACE_TOUCH, [Arg::Ref(place), int(bytes)], None);
        std::iter::once(count).chain(operations.elements.into_iter().map(touch)).collect()
    }
}

fn record(operations: &Operations, site: usize) -> String {
    let bytes: usize = operations.elements.iter().map(|(_, bytes)| bytes).sum();
    let counts = NAMES.map(|(operation, name)| (name, operations.count(operation)));
    let counts: String =
        counts.iter().filter(|each| each.1 > 0).map(|(name, count)| format!(" {name}={count}")).collect();
    format!("statement {site} {bytes}{counts}")
}
