//! References to intrinsics. An optional dummy that is absent counts as left out, so each gets code for both cases.

use oxyc_ir::{Place, StmtKind, Type};

use super::lowerer::Lowerer;
use super::object::unconverted;
use crate::builder::{Array, Form, Value, Varying};
use crate::intrinsic::{Function, Operand, Procedure, Subroutine};
use crate::sema::{Argument, SymbolId};

type Arguments = [Option<Argument>];

impl Lowerer<'_> {
    pub fn intrinsic_statement(&mut self, subroutine: &'static Subroutine, args: &Arguments) {
        self.each_case(subroutine, args, 0, &|this, operands| subroutine.expand(&mut this.code, operands));
    }

    pub fn intrinsic_value(&mut self, function: &'static Function, args: &Arguments, ty: Type) -> Value {
        if self.doubtful(function, args, 0).is_none() {
            let operands = self.operands(args);
            return function.expand(&mut self.code, ty, operands);
        }
        if !ty.is_value() {
            return self.stored_result(function, args, ty, 0).at(&mut self.code, &[]);
        }
        let result = self.code.unit.new_temporary(function.name, ty);
        self.each_case(function, args, 0, &|this, operands| {
            let value = function.expand(&mut this.code, ty, operands);
            this.code.set(result, value.number())
        });
        self.code.unit.load(result).into()
    }

    pub fn intrinsic_array(
        &mut self,
        function: &'static Function,
        args: &Arguments,
        ty: Type,
        rank: usize,
    ) -> Array {
        if self.doubtful(function, args, 0).is_some() {
            return self.stored_result(function, args, ty, rank);
        }
        let operands = self.operands(args);
        function.expand_array(&mut self.code, ty, rank, operands)
    }

    /// Its shape and its length may differ from case to case.
    fn stored_result(
        &mut self,
        function: &'static Function,
        args: &Arguments,
        ty: Type,
        rank: usize,
    ) -> Array {
        let handle = self.temporary_handle(Form {
            name: function.name.to_owned(),
            role: oxyc_ir::Role::Allocatable,
            ty,
            rank,
            has_assumed_rank: false,
            length: None,
            varying: Varying::of(false, ty == Type::Char),
            is_packed: true,
            is_aimed: false,
        });
        self.each_case(function, args, 0, &|this, operands| {
            let result = match rank {
                0 => {
                    let value = function.expand(&mut this.code, ty, operands);
                    this.code.scalar(value)
                }
                _ => function.expand_array(&mut this.code, ty, rank, operands),
            };
            this.allocate_with(&handle, result)
        });
        self.code.whole(Place::of(handle.var).at(self.code.span))
    }

    /// The first argument from a position on that may be absent, and the dummy that it is.
    fn doubtful<T>(
        &self,
        procedure: &Procedure<T>,
        args: &Arguments,
        from: usize,
    ) -> Option<(usize, SymbolId)> {
        args.iter().enumerate().skip(from).find_map(|(position, arg)| {
            let (Argument::Value(value) | Argument::Variable(value)) = arg.as_ref()? else { return None };
            let dummy = unconverted(value).as_whole()?.symbol;
            (self.symbols[dummy].attributes.optional && procedure.may_be_absent(position))
                .then_some((position, dummy))
        })
    }

    fn each_case<T>(
        &mut self,
        procedure: &Procedure<T>,
        args: &Arguments,
        from: usize,
        expand: &dyn Fn(&mut Self, Vec<Option<Operand>>),
    ) {
        let Some((position, dummy)) = self.doubtful(procedure, args, from) else {
            let operands = self.operands(args);
            return expand(self, operands);
        };
        let (is_present, mut fewer) = (self.is_present(dummy), args.to_vec());
        fewer[position] = None;
        let [then, otherwise] = [args, &fewer]
            .map(|args| self.capture(|this| this.each_case(procedure, args, position + 1, expand)).0);
        self.code.emit(StmtKind::If(is_present, then, otherwise));
    }
}
