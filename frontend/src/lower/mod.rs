//! From a unit's tree to IR: names are resolved, types checked, and Fortran's larger statements
//! spelt out in the IR's few. A statement with an error is reported and left out.

mod call;
mod construct;
mod data;
mod declaration;
mod directive;
mod entry;
mod expr;
mod intrinsic;
mod io;
mod iolength;
mod preset;
mod section;
mod shape;
mod statement;
mod storage;
mod symbol;
mod text;
mod value;

use std::collections::HashMap;

use crate::Options;
use crate::link::Linker;
use crate::syntax::{ast, nest};
use oxyc_ir::diagnostic::Diagnostic;
use oxyc_ir::source::{Sources, Span};
use oxyc_ir::*;
use symbol::{Declared, Symbol, SymbolId};
use value::Value;

pub fn file(
    file: &nest::File,
    sources: &Sources,
    options: &Options,
    linker: &mut Linker,
    diagnostics: &mut Vec<Diagnostic>,
) {
    linker.program.has_directives |= file.has_directives;
    linker.program.underscores = options.underscores;
    linker.program.foreign.host.extend(file.host_routines.iter().cloned());
    linker.program.foreign.pure.extend(file.pure_routines.iter().cloned());
    for tree in &file.units {
        Lowerer::new(tree, sources, options, linker, diagnostics).run();
    }
}

/// Why something could not be lowered. `None` if the cause has been reported already.
pub struct Failure(Option<Box<Diagnostic>>);

type Lowered<T> = Result<T, Failure>;

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure(Some(diagnostic.into()))
    }
}

fn fail<T>(span: Span, message: impl Into<String>, help: impl Into<String>) -> Lowered<T> {
    Err(Diagnostic::error(span, message).with_help(help).into())
}

struct Lowerer<'a> {
    tree: &'a nest::Unit,
    sources: &'a Sources,
    options: &'a Options,
    linker: &'a mut Linker,
    diagnostics: &'a mut Vec<Diagnostic>,
    unit: Unit,

    symbols: PrimaryMap<SymbolId, Symbol<'a>>,
    names: HashMap<&'a str, SymbolId>,
    /// The type for each first letter.
    implicit: [Option<Declared<'a>>; 26],
    /// The members of each `COMMON` block, in order.
    commons: Vec<(&'a str, Vec<SymbolId>)>,
    saves_all: bool,
    /// The values of the dummies of the statement function being expanded, or of `DATA`'s loops.
    bindings: Vec<(&'a str, Value)>,
    /// The statement functions being expanded.
    expanding: Vec<SymbolId>,
    /// How many operands they have given in this statement.
    inlined: usize,
    /// How deep in an expression the lowering is.
    depth: u32,

    /// The block being filled, and the source of what goes into it.
    code: Block,
    span: Span,
    /// Whether a statement has come that ends the statement functions.
    executing: bool,
    labels: HashMap<u32, LabelId>,
    entries: Vec<LabelId>,
    open: Vec<construct::Open<'a>>,
    /// The variables of the loops around the statement, with their loops.
    counters: Vec<(VarId, Span)>,
    /// The variable that holds the number of the alternate return.
    alternate: Option<VarId>,
}

impl<'a> Lowerer<'a> {
    fn new(
        tree: &'a nest::Unit,
        sources: &'a Sources,
        options: &'a Options,
        linker: &'a mut Linker,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Lowerer {
            tree,
            sources,
            options,
            linker,
            diagnostics,
            unit: entry::empty_unit(tree, options),
            symbols: PrimaryMap::default(),
            names: HashMap::new(),
            implicit: [None; 26],
            commons: Vec::new(),
            saves_all: false,
            bindings: Vec::new(),
            expanding: Vec::new(),
            inlined: 0,
            depth: 0,
            code: Vec::new(),
            span: tree.span,
            executing: false,
            labels: HashMap::new(),
            entries: Vec::new(),
            open: Vec::new(),
            counters: Vec::new(),
            alternate: None,
        }
    }

    fn run(mut self) {
        self.declare_headers();
        self.declarations();
        self.create_parameters();
        self.shape_variables();
        self.placements();
        self.check_foreign_names();
        self.prologue();
        self.nodes(&self.tree.body);
        self.data_statements();
        self.lay_out_storage();
        self.report_untyped();
        self.unit.body = [self.allocations(), self.presets()].concat();
        self.unit.body.append(&mut self.code);
        self.mend_passed_procedures();
        crate::flow::settle(&mut self.unit, self.diagnostics);
        self.export();
    }

    /// Runs one step. If it fails, that is reported and its code is taken back.
    fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Lowered<T>) -> Option<T> {
        let length = self.code.len();
        self.inlined = 0;
        step(self)
            .map_err(|Failure(diagnostic)| {
                self.code.truncate(length);
                self.diagnostics.extend(diagnostic.map(|boxed| *boxed));
            })
            .ok()
    }

    /// Gives the code that a step emits, instead of adding it to the current block.
    fn capture<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, span) = (std::mem::take(&mut self.code), self.span);
        let result = step(self);
        self.span = span;
        (std::mem::replace(&mut self.code, outer), result)
    }

    fn block(&mut self, step: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<Block> {
        let (block, result) = self.capture(step);
        result.map(|()| block)
    }

    fn emit(&mut self, kind: StmtKind) {
        self.code.push(Stmt::new(self.span, kind));
    }

    fn set(&mut self, var: VarId, value: Expr) {
        self.emit(StmtKind::Assign(Place::of(var), value));
    }

    fn emit_if(&mut self, condition: Expr, then: StmtKind) {
        self.emit(StmtKind::If(condition, vec![Stmt::new(self.span, then)], Vec::new()));
    }

    fn runtime(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.emit(StmtKind::Call(Call {
            callee: Callee::Runtime(function),
            args: args.into(),
            result: None,
        }));
    }

    /// Calls a runtime function that has effects, and gives its result.
    fn runtime_value(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) -> Expr {
        let result = self.unit.new_temporary(function.name, function.result.unwrap_or(Type::INT));
        let call = Call { callee: Callee::Runtime(function), args: args.into(), result: Some(result) };
        self.emit(StmtKind::Call(call));
        self.unit.load(result)
    }

    /// The value as it is now, whatever is assigned later.
    fn keep(&mut self, name: &str, value: Expr) -> Expr {
        if matches!(value.kind, ExprKind::Const(_)) {
            return value;
        }
        let kept = self.unit.new_temporary(name, value.ty);
        self.set(kept, value);
        self.unit.load(kept)
    }

    /// The value in a form that is small enough to be written several times.
    fn reusable(&mut self, value: Expr) -> Expr {
        let mut size = 0;
        visit::exprs(visit::Part::Expr(&value), &mut |_| size += 1);
        if size > 32 { self.keep("value", value) } else { value }
    }

    /// The statement's file and line, for the runtime's messages.
    fn location(&self) -> Arg {
        literal(&self.sources.location(self.span))
    }

    fn default_int(&self) -> Type {
        Type::Int(if self.options.default_integer_8 { 8 } else { 4 })
    }

    fn default_logical(&self) -> Type {
        Type::Logical(if self.options.default_integer_8 { 8 } else { 4 })
    }

    fn real_kind(&self) -> u8 {
        if self.options.default_real_8 || self.options.real_4_is_8 { 8 } else { 4 }
    }
}

fn literal(text: &str) -> Arg {
    Arg::Text(Text::Literal(text.into()))
}

/// A value for a runtime function's parameter of that type.
fn by_value(value: Expr, ty: Type) -> Arg {
    Arg::Value(fold::convert(value, ty))
}

fn int_arg(value: i64) -> Arg {
    Arg::Value(Expr::int(Type::INT, value))
}

/// A call of a runtime function that only computes.
fn pure_call(function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) -> Expr {
    Expr { ty: function.result.unwrap_or(Type::INT), kind: ExprKind::Runtime(function, args.into()) }
}

fn array_syntax<T>(span: Span) -> Lowered<T> {
    Err(crate::syntax::parse::unsupported(span, "array syntax is").into())
}

/// Splits `name = value`.
fn keyword(item: &ast::Expr) -> (Option<&ast::Name>, &ast::Expr) {
    if let ast::ExprKind::Keyword(name, value) = &item.kind { (Some(name), value) } else { (None, item) }
}
