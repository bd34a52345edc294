//! The unit that is being written: its current block, and its temporaries.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use oxyc_ir::source::{Sources, Span};
use oxyc_ir::*;

use super::form::Handle;
use super::value::{ConstantArray, literal};
use crate::options::Options;

/// An expression with more operands than this is computed once, and not written out several times.
const MOST_REPEATED: usize = 32;

/// The program's record types.
#[derive(Clone, Default)]
pub struct Layouts {
    pub records: Records,
    /// The components that are strings. The IR has each as bytes, with its length for a first dimension.
    pub strings: HashSet<(Type, ComponentId)>,
}

impl Layouts {
    /// The type of a record's one number, if it is no more than that, as a `c_ptr` is. C passes it as that number.
    pub fn word_type(&self, ty: Type) -> Option<Type> {
        match self.records.of(ty)?.components.values().as_slice() {
            [Component { ty, dims, .. }] if dims.is_empty() && ty.is_value() && !ty.is_wide() => Some(*ty),
            _ => None,
        }
    }

    pub fn is_word(&self, ty: Type) -> bool {
        self.word_type(ty).is_some()
    }
}

pub struct Builder<'a> {
    pub sources: &'a Sources,
    pub options: &'a Options,
    pub layouts: Layouts,
    pub unit: Unit,
    /// The block being filled, and the source of what goes into it.
    pub block: Block,
    pub span: Span,
    /// The last upper bound of each dummy whose variable has `*` for an extent of 1.
    pub nominal_uppers: HashMap<VarId, Expr>,
    /// The constant arrays that have storage.
    pub constants: Vec<(Arc<ConstantArray>, VarId)>,
    /// Each copy that is an argument of a call still to be emitted, with the code that copies it back.
    pub copies_out: Vec<(VarId, Block)>,
    /// What is to run before and after the statements in hand, for their temporaries that own storage.
    pub temporaries: Vec<(Block, Block)>,
    /// Of each variable that has one, and of each component that has been mentioned.
    pub handles: HashMap<VarId, Handle>,
    pub component_handles: HashMap<Place, VarId>,
    /// The component that a variable stands for.
    pub holders: HashMap<VarId, Place>,
    /// The variable that another one is a second name for part of.
    pub selectors: HashMap<VarId, VarId>,
    /// Whether it only works out constants.
    pub is_scratch: bool,
    /// Whether a constant is needed, so that the interpreter is to work out the libraries' functions too.
    pub must_fold: bool,
}

/// A block that waits while one inside it is filled.
pub struct Outer(Block, Span);

impl<'a> Builder<'a> {
    pub fn new(unit: Unit, sources: &'a Sources, options: &'a Options) -> Self {
        Builder {
            sources,
            options,
            layouts: Layouts::default(),
            span: unit.span,
            unit,
            block: Vec::new(),
            nominal_uppers: HashMap::new(),
            constants: Vec::new(),
            copies_out: Vec::new(),
            temporaries: Vec::new(),
            handles: HashMap::new(),
            component_handles: HashMap::new(),
            holders: HashMap::new(),
            selectors: HashMap::new(),
            is_scratch: false,
            must_fold: false,
        }
    }

    /// Starts a block, which [`Builder::close`] gives.
    pub fn open(&mut self) -> Outer {
        Outer(std::mem::take(&mut self.block), self.span)
    }

    pub fn close(&mut self, Outer(block, span): Outer) -> Block {
        self.span = span;
        std::mem::replace(&mut self.block, block)
    }

    /// Gives the code that a step emits, instead of adding it to the current block.
    pub fn capture(&mut self, step: impl FnOnce(&mut Self)) -> Block {
        self.aside(step).0
    }

    /// The same, with the step's result.
    pub fn aside<T>(&mut self, step: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = self.open();
        let result = step(self);
        (self.close(outer), result)
    }

    /// Emits a step's code, to be run if a condition holds.
    pub fn when(&mut self, condition: Expr, step: impl FnOnce(&mut Self)) {
        match condition.as_const() {
            Some(Const::Logical(true)) => step(self),
            Some(_) => {}
            None => {
                let then = self.capture(step);
                self.emit(StmtKind::If(condition, then, Vec::new()));
            }
        }
    }

    pub fn emit(&mut self, kind: StmtKind) {
        self.block.push(Stmt::new(self.span, kind));
    }

    pub fn set(&mut self, var: VarId, value: Expr) {
        self.emit(StmtKind::Assign(Place::of(var), value));
    }

    /// Assigns a number of any type.
    pub fn store(&mut self, place: Place, value: Expr) {
        let value = fold::convert(value, self.type_of(&place));
        self.emit(StmtKind::Assign(place, value));
    }

    pub fn emit_if(&mut self, condition: Expr, then: StmtKind) {
        self.emit(StmtKind::If(condition, vec![Stmt::new(self.span, then)], Vec::new()));
    }

    pub fn emit_loop(&mut self, var: VarId, [start, end, step]: [Expr; 3], body: Block) {
        self.emit(StmtKind::Do(
            Do { var, start, end, step, body, directive: None, reductions: Vec::new() }.into(),
        ));
    }

    pub fn runtime(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) {
        self.emit(StmtKind::Call(Call {
            callee: Callee::Runtime(function),
            args: args.into(),
            result: None,
        }));
    }

    /// Calls a runtime function that has effects, and gives its result.
    pub fn runtime_value(&mut self, function: &'static RuntimeFn, args: impl Into<Vec<Arg>>) -> Expr {
        let result = self.unit.new_temporary(function.name, function.result.unwrap_or(Type::INT));
        let call = Call { callee: Callee::Runtime(function), args: args.into(), result: Some(result) };
        self.emit(StmtKind::Call(call));
        self.unit.load(result)
    }

    /// Ends the program with a run-time error at the statement's line.
    pub fn fail(&mut self, message: Arg) {
        self.runtime(&library::RUNTIME_ERROR, [message, self.location()]);
    }

    /// The value as it is now, whatever is assigned later.
    pub fn keep(&mut self, name: &str, value: Expr) -> Expr {
        if matches!(value.kind, ExprKind::Const(_)) {
            return value;
        }
        let kept = self.unit.new_temporary(name, value.ty);
        self.set(kept, value);
        self.unit.load(kept)
    }

    /// The value in a form that is small enough to be written several times.
    pub fn reusable(&mut self, value: Expr) -> Expr {
        let mut size = 0;
        visit::exprs(visit::Part::Expr(&value), &mut |_| size += 1);
        if size > MOST_REPEATED { self.keep("value", value) } else { value }
    }

    pub fn type_of(&self, place: &Place) -> Type {
        self.layouts.records.type_of(self.unit.vars[place.var].ty, place)
    }

    /// The statement's file and line, for the runtime's messages.
    pub fn location(&self) -> Arg {
        literal(&self.sources.location(self.span))
    }
}
