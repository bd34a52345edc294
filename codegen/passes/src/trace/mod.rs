//! Prepares an SPMD program for `OXY_TRACE` and for the machine models: it tells the runtime which
//! source line it is at and, under a model, counts what it computes.
//!
//! This runs before any loop is restructured and adds only calls, so every back end and `-O` level
//! gives the same counts. The runtime's `trace::program` documents the description that it writes.

mod counts;
mod marks;
mod sites;

use oxyc_ir::build;
use oxyc_ir::library::TRACE_PROGRAM;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::{Arg, Callee, Expr, Program, StmtKind, Text, Type, Unit};

use sites::Sites;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub machine: Option<Machine>,
    /// Whether the program says where its source is, for the report to find.
    pub locates_source: bool,
}

/// A modelled machine, which only the runtime looks into.
#[derive(Clone, Debug)]
pub struct Machine {
    pub rows: usize,
    pub cols: usize,
    pub settings: Vec<(String, String)>,
}

fn int(value: usize) -> Arg {
    Arg::Value(Expr::int(Type::INT, value as i64))
}

pub fn is_instrumented(main: &Unit) -> bool {
    main.body.iter().any(
        |stmt| matches!(&stmt.kind, StmtKind::Call(call) if call.callee == Callee::Runtime(&TRACE_PROGRAM)),
    )
}

/// A serial program that is built for no machine is left as it is.
pub fn instrument(program: &mut Program, sources: &Sources, options: &Options) {
    let Some(main) = program.main().filter(|_| program.has_directives || options.machine.is_some()) else {
        return;
    };
    let mut sites = Sites::new(sources);
    marks::insert(program, &mut sites, options.machine.is_some());
    let statements = if options.machine.is_some() { counts::insert(program, &mut sites) } else { Vec::new() };

    let mut records = sites.records(options.locates_source);
    let mut sizes = [statements.len(), 0, 0];
    records.extend(statements);
    if let Some(machine) = &options.machine {
        records.extend(machine.settings.iter().map(|(key, value)| format!("machine {key} {value}")));
        sizes[1..].copy_from_slice(&[machine.rows, machine.cols]);
        // The runtime then starts the machine's number of PEs, not one for each core.
        program.has_directives = false;
    }
    let text: String = records.iter().map(|record| record.replace('\n', " ") + "\n").collect();
    let sizes = sizes.map(|size| Arg::Value(Expr::long(size as i64)));
    let args: Vec<_> = std::iter::once(Arg::Text(Text::Literal(text.into_bytes()))).chain(sizes).collect();
    program.units[main].body.insert(0, build::call(Span::default(), &TRACE_PROGRAM, args, None));
}
