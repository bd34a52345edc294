//! A unit, and its ways in: its dummy arguments, its result and its `ENTRY` statements.
//!
//! With `ENTRY`, the code goes into one unit that is not exported. It takes the number of the entry,
//! the result variables and the dummies of all entries, and each entry is a unit that calls it.

use std::collections::{HashMap, HashSet};

use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::*;

use super::call::{forwarded, pass_on};
use super::lowerer::Lowerer;
use super::preset::presets;
use super::variable::place_areas;
use crate::builder::{Builder, by_value, int_arg, literal, on_leaving};
use crate::link::Linker;
use crate::options::Options;
use crate::{flow, sema};

/// A procedure that does nothing, passed for a dummy procedure that an entry does not have.
const ABSENT: &str = "_absent";

/// Hands each of a file's units to the linker.
pub fn file(
    file: &mut sema::File,
    sources: &Sources,
    options: &Options,
    linker: &mut Linker,
    diagnostics: &mut Vec<Diagnostic>,
) {
    linker.start_file(options);
    linker.program.has_directives |= file.has_directives;
    linker.program.underscores = options.underscores;
    linker.program.foreign.host.extend(file.host_routines.drain(..));
    linker.program.foreign.pure.extend(file.pure_routines.drain(..));
    for source in std::mem::take(&mut file.units) {
        place_areas(&source, &file.symbols, true, linker);
        let lowerer = Lowerer {
            symbols: &file.symbols,
            source: &source,
            linker,
            diagnostics,
            code: Builder::new(empty_unit(&source, &file.symbols), sources, options),
            vars: HashMap::new(),
            unshaped: HashSet::new(),
            made: 0,
            passed: HashMap::new(),
            values: HashMap::new(),
            carriers: HashMap::new(),
            setups: Vec::new(),
            late: HashSet::new(),
            arguments: HashMap::new(),
            labels: HashMap::new(),
            entries: Vec::new(),
            alternate: None,
            in_forall: false,
        };
        lowerer.unit();
    }
}

/// Takes from a module file what its users need: the areas that its variables lie in.
pub fn interface(file: &sema::File, linker: &mut Linker) {
    let modules = file.units.iter().filter(|unit| unit.kind == sema::UnitKind::Module);
    modules.for_each(|module| place_areas(module, &file.symbols, false, linker));
}

fn empty_unit(source: &sema::Unit, symbols: &sema::SymbolTable) -> Unit {
    let (kind, unnamed) = match source.kind {
        sema::UnitKind::Program => (UnitKind::Main, "main"),
        sema::UnitKind::BlockData | sema::UnitKind::Module => (UnitKind::BlockData, "block_data"),
        sema::UnitKind::Subroutine | sema::UnitKind::Function => (UnitKind::Procedure, "procedure"),
        sema::UnitKind::Submodule | sema::UnitKind::ModuleProcedure => {
            unreachable!("`sema` gives them other kinds")
        }
    };
    let name = source.name.as_ref().map_or(unnamed, |name| &name.text);
    let name = match source.symbol {
        Some(symbol) => symbols[symbol].linked_name().to_owned(),
        None if let Some(module) = &symbols[source.scope].name => format!("{module}::{MODULE_DATA}"),
        None => name.to_owned(),
    };
    Unit {
        kind,
        exported: kind != UnitKind::BlockData && !source.is_internal,
        recursive: source.is_recursive,
        comments: source.comments.clone(),
        ..Unit::new(&name, source.span)
    }
}

impl Lowerer<'_> {
    fn unit(mut self) {
        self.code.layouts = self.symbols.layouts.clone();
        let (mut body, ()) = self.capture(Self::parameters);
        self.start_variables(self.source.scope);
        self.code.span = self.source.span;
        let closing = self.make_frames();
        self.prologue();
        self.statements(&self.source.body);
        self.create_variables(self.source.variables.len());
        if self.code.unit.kind != UnitKind::BlockData {
            let starts = self.starts();
            body.splice(..0, starts);
        }
        body.append(&mut self.allocations(self.source.scope));
        body.append(&mut presets(&mut self.code));
        body.append(&mut self.code.block);
        self.code.span = self.source.span;
        let (last, ()) = self.capture(|this| {
            this.end_variables(this.source.scope);
            this.return_address();
        });
        on_leaving(&mut body, &last);
        self.keep_environment(&mut body);
        on_leaving(&mut body, &closing);
        self.code.spell_out_records(&mut body);
        self.code.unit.body = body;
        timing::phase("settle jumps", || flow::settle(&mut self.code.unit, self.diagnostics));
        self.export();
    }

    fn parameters(&mut self) {
        if self.has_entries() {
            let selector = Var { storage: Storage::Value, ..Var::temporary("entry", Type::INT) };
            self.code.unit.params.push(self.code.unit.vars.push(selector));
        }
        if self.source.entries.iter().any(|entry| entry.has_alternate_returns) {
            self.alternate = Some(self.code.unit.new_temporary("exit", Type::INT));
            self.code.unit.result = self.alternate;
        }
        let captures = self.captures().to_vec();
        let captured: Vec<_> = captures.into_iter().flat_map(|id| self.receive(id)).collect();
        for &dummy in self.source.entries.iter().flat_map(|entry| &entry.dummies) {
            let symbol = &self.symbols[dummy];
            if let Some(variable) = symbol.variable().filter(|_| symbol.attributes.value) {
                let ty = match variable.ty {
                    ty @ Type::Record(_) => self.symbols.layouts.word_type(ty).unwrap_or(Type::LONG),
                    Type::Char => Type::Int(1),
                    ty => ty,
                };
                let passed = Var { storage: Storage::Value, ..Var::temporary(&symbol.name, ty) };
                self.passed.insert(dummy, self.code.unit.vars.push(passed));
            }
        }
        self.create_variables(self.source.declared);
        for result in self.source.entries.iter().filter_map(|entry| entry.result) {
            let var = self.var(result);
            if self.is_returned_by_address(result) {
                let word = self
                    .symbols
                    .layouts
                    .word_type(self.symbols.declared_type(result))
                    .filter(|_| !self.symbols[result].attributes.described);
                self.code.unit.result =
                    Some(self.code.unit.new_temporary("address", word.unwrap_or(Type::LONG)));
            } else if let Some(carriers) = self.carriers.get(&var) {
                self.code.unit.params.extend(carriers);
            } else if !self.has_entries() && !self.code.unit.vars[var].ty.is_record() {
                self.code.unit.result = Some(var);
            } else if !self.code.unit.params.contains(&var) {
                self.code.unit.params.push(var);
            }
        }
        if !(self.has_entries() || self.code.unit.params.is_empty()) {
            self.code.unit.duty = Some(Duty::Returns);
        }
        for (dummy, symbol) in
            self.symbols.members(self.source.scope).filter(|(_, symbol)| symbol.attributes.dummy)
        {
            let mut var = self.var(dummy);
            if let Some(&passed) = self.passed.get(&dummy) {
                self.code.span = symbol.span;
                let (copy, value) = (Place::of(var), self.code.unit.load(passed));
                if self.code.type_of(&copy) == Type::Char {
                    self.code.runtime(
                        &library::TEXT_CHAR,
                        [Arg::Text(Text::Place(copy)), by_value(value, Type::INT)],
                    );
                } else {
                    self.code.store(self.code.only_word(copy.clone()).unwrap_or(copy), value);
                }
                var = passed;
            }
            self.code.unit.params.push(self.carrier(var));
        }
        let own = self.code.unit.params.len();
        self.code.unit.params.extend(captured);
        if let Some(id) = self.source.symbol.filter(|&id| self.symbols[id].attributes.framed) {
            self.framed_entry(id, own);
        }
    }

    /// What runs before the first statement of any entry.
    fn prologue(&mut self) {
        self.code.span = self.source.name.as_ref().map_or(self.source.span, |name| name.span);
        if let Some(alternate) = self.alternate {
            self.code.set(alternate, Expr::int(Type::INT, 0));
        }
        if self.has_entries() {
            self.entries = self.source.entries[1..].iter().map(|_| self.code.unit.new_label()).collect();
            let cases = (1..).zip(self.entries.iter().copied()).collect();
            self.code.emit(StmtKind::Switch(self.code.unit.load(self.code.unit.params[0]), cases));
        }
    }

    /// Hands the unit over, with one for each entry.
    fn export(mut self) {
        let mut named_at = self.source.name.as_ref().map(|name| name.span);
        if self.has_entries() {
            self.code.unit.name = format!("_{}_entries", self.code.unit.name);
            self.code.unit.exported = false;
            named_at = None;
            for (number, entry) in self.source.entries.iter().enumerate() {
                let Some(name) = &entry.name else { continue };
                let unit = self.entry_unit(number, name, entry);
                self.linker.add(unit, Some(name.span));
            }
        }
        self.linker.add(self.code.unit, named_at);
    }

    fn entry_unit(&mut self, number: usize, name: &sema::Name, entry: &sema::Entry) -> Unit {
        let inner = &self.code.unit;
        let mut unit =
            Unit { exported: true, recursive: inner.recursive, ..Unit::new(&name.text, name.span) };
        let mut own = HashMap::new();
        for (id, is_result) in
            entry.dummies.iter().map(|&id| (id, false)).chain(entry.result.map(|id| (id, true)))
        {
            let shared = self.vars[&id];
            let mut var = forwarded(&inner.vars[shared]);
            if is_result && var.ty != Type::Char {
                var.storage = Storage::Local;
            }
            let var = unit.vars.push(var);
            own.insert(shared, var);
            if is_result { unit.result = Some(var) } else { unit.params.push(var) }
        }
        let mut args = vec![int_arg(number as i64)];
        for &param in &inner.params[1..] {
            let Var { ty, storage, .. } = &inner.vars[param];
            args.push(match (own.get(&param), storage, ty) {
                (Some(&var), Storage::Procedure, _) => pass_on(var, *ty == Type::Char),
                (Some(&var), _, Type::Char) => Arg::Text(Text::Place(Place::of(var))),
                (Some(&var), ..) => Arg::Ref(Place::of(var)),
                (None, Storage::Procedure, _) => {
                    if self.linker.first_need(ABSENT) {
                        self.linker.add(Unit::new(ABSENT, Span::default()), None);
                    }
                    Arg::Procedure(
                        Callee::External(ABSENT.to_owned()),
                        (*ty == Type::Char).then(|| Expr::long(0)),
                    )
                }
                (None, _, Type::Char) => literal(""),
                (None, ..) => Arg::Temp(fold::zero(*ty)),
            });
        }
        let result = self.alternate.map(|_| unit.new_temporary("exit", Type::INT));
        unit.result = unit.result.or(result.filter(|_| entry.has_alternate_returns));
        let call = Call { callee: Callee::External(inner.name.clone()), args, result };
        unit.body.push(Stmt::new(name.span, StmtKind::Call(call)));
        unit
    }
}
