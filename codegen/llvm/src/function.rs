//! The state of the function that is being emitted. The modules for statements, calls and so on extend it.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{FunctionValue, GlobalValue, IntValue, MetadataValue, PointerValue, VectorValue};
use oxyc_ir::source::Span;
use oxyc_ir::{Intrinsic, LabelId, PrimaryMap, Unit, UnitId, VarId};

use super::module::ModuleEmitter;
use super::raw::Emitted;

pub struct UnitEmitter<'ctx, 'a> {
    pub emitter: &'a ModuleEmitter<'ctx, 'a>,
    pub id: UnitId,
    pub unit: &'a Unit,
    pub function: FunctionValue<'ctx>,
    pub builder: Builder<'ctx>,
    /// Stands in the entry block, which holds nothing but stack slots.
    pub slots: Builder<'ctx>,
    pub homes: HashMap<VarId, Home<'ctx>>,
    /// The stack slots that automatic variables have in place of the heap while they are small.
    pub spares: HashMap<VarId, PointerValue<'ctx>>,
    /// Of the variables that the debugger is told of.
    pub locations: BTreeMap<VarId, VariableLocation<'ctx>>,
    pub tags: PrimaryMap<VarId, Option<[MetadataValue<'ctx>; 2]>>,
    /// The access group of the innermost loop, if its iterations are independent.
    pub access_group: Option<MetadataValue<'ctx>>,
    pub labels: HashMap<LabelId, BasicBlock<'ctx>>,
    /// The variables of the enclosing `DO` loops, in 64 bits.
    pub counters: Vec<(VarId, IntValue<'ctx>)>,
    /// The running extremes of the innermost loop.
    pub extremes: BTreeMap<VarId, Gathered<'ctx>>,
    /// All the lanes of the scalars that a vectorised loop has assigned.
    pub vectors: HashMap<VarId, VectorValue<'ctx>>,
    /// Of the statement in hand.
    pub span: Cell<Span>,
    pub exit: BasicBlock<'ctx>,
}

impl<'ctx, 'a> Deref for UnitEmitter<'ctx, 'a> {
    type Target = ModuleEmitter<'ctx, 'a>;
    fn deref(&self) -> &Self::Target {
        self.emitter
    }
}

/// Where a variable's storage is.
#[derive(Clone, Copy)]
pub enum Home<'ctx> {
    At(PointerValue<'ctx>),
    /// The address is in this slot.
    Behind(PointerValue<'ctx>),
}

/// Where the debugger finds a variable.
#[derive(Clone, Copy)]
pub enum VariableLocation<'ctx> {
    Stack(PointerValue<'ctx>),
    /// At an offset.
    Static(GlobalValue<'ctx>, u64),
    /// Through a list of 64-bit words: its address, its length, and each dimension's two bounds.
    Descriptor(PointerValue<'ctx>),
}

/// The slots that stand for a variable during a loop.
#[derive(Clone, Copy)]
pub struct Gathered<'ctx> {
    pub which: Intrinsic,
    pub kind: u8,
    /// Poison once there has been a NaN, and then it is not chosen.
    pub extreme: PointerValue<'ctx>,
    /// Not zero once there has been one.
    pub nans: PointerValue<'ctx>,
    /// Has the extreme's sign, since a maximum is negative if all values are, and a minimum if any is.
    pub signs: PointerValue<'ctx>,
}

impl<'ctx> UnitEmitter<'ctx, '_> {
    pub fn slot(&self, ty: BasicTypeEnum<'ctx>, name: &str) -> Emitted<PointerValue<'ctx>> {
        self.slots.build_alloca(ty, name)
    }

    pub fn new_block(&self, name: &str) -> BasicBlock<'ctx> {
        self.context.prepend_basic_block(self.exit, name)
    }

    pub fn current_block(&self) -> BasicBlock<'ctx> {
        self.builder.get_insert_block().expect("the builder stands in a block")
    }
}
