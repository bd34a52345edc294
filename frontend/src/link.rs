//! Joins units into a program: `COMMON` blocks by name, and calls to their callees.

use std::collections::{HashMap, HashSet};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::Span;
use oxyc_ir::{
    Area, AreaId, AreaName, Arg, Call, Callee, Expr, Flags, PrimaryMap, Program, StmtKind, Unit, UnitId,
    UnitKind, visit,
};

use crate::Options;
use crate::sema::{ScopeId, SymbolId};
use oxyc_ir::print::type_name;

#[derive(Default)]
pub struct Linker {
    pub program: Program,
    commons: HashMap<String, AreaId>,
    /// The `COMMON` blocks and `EQUIVALENCE` groups of each unit, by its scope.
    pub areas: HashMap<ScopeId, Vec<AreaId>>,
    /// Where each variable lies that has an area to itself, and the frame of each internal procedure that has one.
    pub globals: HashMap<SymbolId, AreaId>,
    /// Each unit so far, with where it is named.
    units: Vec<(Unit, Option<Span>)>,
    /// Those of intrinsic modules, by their names. They join the program only if it names them.
    spare: HashMap<String, Unit>,
    generated: HashSet<String>,
    /// The different flags of the files so far, and which are those of the file in hand.
    flags: Vec<Flags>,
    current: usize,
}

impl Linker {
    pub fn start_file(&mut self, options: &Options) {
        self.current =
            self.flags.iter().position(|flags| *flags == options.flags).unwrap_or(self.flags.len());
        self.flags.extend((self.current == self.flags.len()).then(|| options.flags.clone()));
    }

    /// The name for a unit that the compiler makes, which only files with the same flags may share.
    pub fn own_name(&self, stem: &str) -> String {
        if self.current == 0 { format!("_{stem}") } else { format!("_{stem}_for_{}", self.current) }
    }

    pub fn common(&mut self, name: &str) -> AreaId {
        let area = || Area { name: AreaName::Common(name.to_owned()), bytes: 0, initial: Vec::new() };
        *self.commons.entry(name.to_owned()).or_insert_with(|| self.program.areas.push(area()))
    }

    /// A unit that is named nowhere gives way to one that has its name.
    pub fn add(&mut self, unit: Unit, named_at: Option<Span>) {
        self.units.push((Unit { flags: self.flags[self.current].clone(), ..unit }, named_at));
    }

    pub fn count(&self) -> usize {
        self.units.len()
    }

    /// Keeps all units but the first so many until they are needed.
    pub fn set_aside(&mut self, count: usize) {
        let units = self.units.drain(count..).map(|(unit, _)| Unit { exported: false, ..unit });
        self.spare.extend(units.map(|unit| (unit.name.clone(), unit)));
    }

    /// Brings in the spare units that are called or passed.
    fn take_spares(&mut self) {
        let mut next = 0;
        while let Some((unit, _)) = self.units.get_mut(next).filter(|_| !self.spare.is_empty()) {
            let mut needed = Vec::new();
            callees(unit, &mut |callee| {
                if let Callee::External(name) = callee {
                    needed.extend(self.spare.remove(name));
                }
            });
            self.units.extend(needed.into_iter().map(|unit| (unit, None)));
            next += 1;
        }
    }

    /// Whether this is the first request for a unit that the compiler makes once for the program.
    pub fn first_need(&mut self, name: &str) -> bool {
        self.generated.insert(name.to_owned())
    }

    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Program {
        self.take_spares();
        let Linker { mut program, units, .. } = self;
        let written: HashSet<String> =
            units.iter().filter(|(_, at)| at.is_some()).map(|(unit, _)| unit.name.clone()).collect();
        let mut defined: HashMap<String, (UnitId, Span)> = HashMap::new();
        let mut main = None;
        for (mut unit, named_at) in units {
            let span = named_at.unwrap_or(Span { end: unit.span.end.min(unit.span.start + 1), ..unit.span });
            if unit.kind == UnitKind::Main
                && let Some(first) = main.replace(span)
            {
                let second = Diagnostic::error(span, "this starts a second main program")
                    .with_label(first, "the first starts here")
                    .with_help("build them separately, or see whether an `END` comes too soon");
                diagnostics.push(second);
                continue;
            }
            let is_taken = |name: &String| written.contains(name) || defined.contains_key(name);
            if named_at.is_none() && is_taken(&unit.name) {
                unit.name.insert(0, '_');
                if is_taken(&unit.name) {
                    unit.name += &format!("_{}", program.units.len());
                }
            }
            if let Some(&(_, first)) = defined.get(&unit.name) {
                let twice = Diagnostic::error(span, format!("`{}` is defined twice", unit.name));
                diagnostics
                    .push(twice.with_label(first, "first here").with_help("remove or rename one of them"));
                continue;
            }
            defined.insert(unit.name.clone(), (program.units.push(unit), span));
        }
        defined.retain(|_, (unit, _)| program.units[*unit].kind == UnitKind::Procedure);
        let mut resolve = |callee: &mut Callee| {
            if let Callee::External(name) = callee
                && let Some(&(unit, _)) = defined.get(name)
            {
                *callee = Callee::Unit(unit);
            }
        };
        program.units.values_mut().for_each(|unit| callees(unit, &mut resolve));
        match_function_lengths(&mut program);
        diagnostics.extend(mistyped_functions(&program));
        program
    }
}

/// Visits what a unit calls, and the procedures that it passes.
fn callees(unit: &mut Unit, each: &mut impl FnMut(&mut Callee)) {
    visit::stmts_mut(&mut unit.body, &mut |stmt| {
        let StmtKind::Call(call) = &mut stmt.kind else { return };
        each(&mut call.callee);
        for arg in &mut call.args {
            if let Arg::Procedure(callee, _) = arg {
                each(callee);
            }
        }
    });
}

/// A warning for each function that a unit takes to have another type than it has.
fn mistyped_functions(program: &Program) -> Vec<Diagnostic> {
    let (mut warnings, mut seen) = (Vec::new(), HashSet::new());
    for (id, unit) in program.units.iter() {
        visit::stmts(&unit.body, &mut |stmt| {
            let StmtKind::Call(Call { callee: Callee::Unit(callee), result: Some(taken), .. }) = stmt.kind
            else {
                return;
            };
            let function = &program.units[callee];
            let Some(result) = function.result.map(|result| &function.vars[result]) else { return };
            if !result.temporary && result.ty != unit.vars[taken].ty && seen.insert((id, callee)) {
                let [own, taken] = [result.ty, unit.vars[taken].ty].map(|ty| type_name(ty).to_uppercase());
                let message = format!("`{}` is taken for {taken} here, but is {own}", function.name);
                let warning =
                    Diagnostic::warning(stmt.span, message).with_label(result.span, "declared here");
                warnings
                    .push(warning.with_help("declare its type where it is called, or move it into a module"));
            }
        });
    }
    warnings
}

/// Old code may give a procedure argument its character type on one side of a call only. Its length then goes as the
/// callee expects, so that the lengths of later strings stay in their places.
fn match_function_lengths(program: &mut Program) {
    let expected =
        |unit: &Unit| unit.params.iter().map(|&param| unit.vars[param].has_hidden_length()).collect();
    let expected: PrimaryMap<UnitId, Vec<bool>> = program.units.values().map(expected).collect();
    let own_length = |unit: &Unit| unit.vars[unit.result?].element_bytes();
    let own_lengths: PrimaryMap<UnitId, Option<u64>> = program.units.values().map(own_length).collect();
    for unit in program.units.values_mut() {
        visit::stmts_mut(&mut unit.body, &mut |stmt| {
            let StmtKind::Call(Call { callee: Callee::Unit(callee), args, .. }) = &mut stmt.kind else {
                return;
            };
            for (arg, &expects) in args.iter_mut().zip(&expected[*callee]) {
                let Arg::Procedure(passed, length) = arg else { continue };
                let own = if let Callee::Unit(function) = passed { own_lengths[*function] } else { None };
                *length = expects.then(|| length.take().unwrap_or(Expr::long(own.unwrap_or(0) as i64)));
            }
        });
    }
}
