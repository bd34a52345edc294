//! Assignment to arrays, and arrays as arguments. A temporary is made only where it is needed.

use std::collections::HashMap;

use oxyc_ir::*;

use super::array::Array;
use super::code::Builder;
use super::lifetime::Pool;
use super::overlap::assigned;
use super::value::Value;

impl Builder<'_> {
    /// `variable` is the one that the target is a part of.
    pub fn assign_array(&mut self, variable: VarId, target: &Array, value: &Array, mask: Option<&Array>) {
        let axes = self.common_axes(&[target, value].into_iter().chain(mask).collect::<Vec<_>>());
        let mut nest = self.capture(|code| code.fill(target, value, mask));
        if self.order_loops(&mut nest, variable) {
            return self.block.append(&mut nest);
        }
        let mask = mask.map(|mask| self.copy_of(mask));
        let values = self.temporary_like("values", value, &axes);
        self.fill(&values, value, mask.as_ref());
        // A vector subscript may still read the target.
        let nest = self.capture(|code| code.fill(target, &values, mask.as_ref()));
        self.all_at_once(nest, variable);
    }

    /// Emits a nest with one assignment to `target`, so that it reads only the old values. If no order of its loops
    /// does that, it lists each value with its subscripts, and another loop assigns them.
    pub fn all_at_once(&mut self, mut nest: Block, target: VarId) {
        if self.order_loops(&mut nest, target) {
            return self.block.append(&mut nest);
        }
        let mut replay = Block::new();
        visit::rewrite(&mut nest, &mut |stmt, block| {
            if assigned(&stmt).is_none_or(|place| place.var != target) {
                return block.push(stmt);
            }
            let (mut variable, value): (Value, Value) = match stmt.kind {
                StmtKind::Assign(place, value) => (Expr::load(value.ty, place).into(), value.into()),
                StmtKind::Call(Call { ref args, .. }) if let [Arg::Text(to), Arg::Text(from)] = &args[..] => {
                    (to.clone().into(), from.clone().into())
                }
                _ => unreachable!("it is an assignment"),
            };
            let ty = self.type_and_length(&value).0;
            let values = self.list(ty, (ty == Type::Char).then(|| self.element_size(target)), None);
            let lists: Vec<_> = indices(&mut variable).map(|index| self.list(index.ty, None, None)).collect();
            block.extend(self.capture(|code| {
                code.push(&values, value);
                for (list, index) in lists.iter().zip(indices(&mut variable)) {
                    code.push(list, index.clone().into());
                }
            }));
            replay.extend(self.capture(|code| {
                let values = code.listed(&values);
                code.for_each(&values.axes, |code, at| {
                    for (list, index) in lists.iter().zip(indices(&mut variable)) {
                        *index = code.listed(list).at(code, at).number();
                    }
                    let value = values.at(code, at);
                    code.put(variable, value);
                });
            }));
        });
        self.block.extend(nest.into_iter().chain(replay));
    }

    /// Where both are true. The second is evaluated only where the first is.
    pub fn both(&mut self, first: Option<&Array>, second: Array) -> Array {
        let Some(first) = first.cloned() else { return second };
        let (axes, ty) = (self.common_axes(&[&first, &second]), second.ty);
        Array::new(ty, None, axes, move |code, at| {
            let holds = first.at(code, at).number();
            code.choose(holds, |code| second.at(code, at), |_| fold::zero(ty).into())
        })
    }

    /// Storage that has an array's elements one after another, for a procedure. If that takes a copy and
    /// `is_variable`, [`Builder::emit_call`] copies it back.
    pub fn contiguous(&mut self, array: &Array, is_variable: bool) -> Place {
        self.check_ends(array);
        if let Some(mut first) = self.contiguous_start(array) {
            if self.options.flags.check {
                // The first subscripts of an empty section need not be within bounds.
                let is_empty = fold::binary(BinaryOp::Eq, array.size(), Expr::long(0));
                let lowers = self.unit.descriptor(first.var).first();
                for (subscript, lower) in first.subscripts_mut().iter_mut().zip(lowers) {
                    *subscript = fold::select(is_empty.clone(), lower, subscript.clone());
                }
            }
            return first;
        }
        if array.section.as_ref().is_some_and(|section| self.may_be_strided(section.first.var)) {
            return self.packed_if_need_be(array, is_variable);
        }
        let copy = self.copy_of(array);
        let var = copy.variable().var;
        if is_variable {
            let mut back = self.capture(|code| code.fill(array, &copy, None));
            self.hold_scalars(&mut back);
            self.copies_out.push((var, back));
        }
        copy.variable()
    }

    /// The same, where only the run knows whether it is contiguous.
    fn packed_if_need_be(&mut self, array: &Array, is_variable: bool) -> Place {
        let view = self.view(array).expect("it is a section");
        let (address, descriptor) =
            (self.unit.new_temporary("address", Type::LONG), self.unit.descriptor(view));
        let (base, is_strided) = (descriptor.base(), fold::not(descriptor.is_contiguous()));
        self.set(address, base);
        let is_strided = self.keep("strided", is_strided);
        let (pack, copy) = self.aside(|code| {
            let copy = code.copy_of(array);
            code.set(address, code.unit.descriptor(copy.variable().var).base());
            copy
        });
        self.when(is_strided.clone(), |code| code.block.extend(pack));
        let packed = self.at_address(array, self.unit.load(address));
        if is_variable {
            let mut back = self.capture(|code| code.when(is_strided, |code| code.fill(array, &copy, None)));
            self.hold_scalars(&mut back);
            self.copies_out.push((packed, back));
        }
        Place::of(packed).at(self.span)
    }

    /// Makes a block read the values that the user's scalars have now.
    pub fn hold_scalars(&mut self, block: &mut Block) {
        let mut held = HashMap::new();
        visit::block_exprs_mut(block, &mut |expr| {
            if let Some(var) = expr.as_var().filter(|&var| !self.unit.vars[var].temporary) {
                *expr = held.entry(var).or_insert_with(|| self.keep("bound", expr.clone())).clone();
            }
        });
    }

    /// The call that is to copy `copy` back is given `passed` in its place, and does so only if a condition holds.
    pub fn hand_copies_to(&mut self, copy: VarId, passed: VarId, condition: Option<Expr>) {
        for (var, back) in self.copies_out.iter_mut().filter(|(var, _)| *var == copy) {
            (*var, *back) =
                (passed, build::guarded(self.span, Vec::from_iter(condition.clone()), std::mem::take(back)));
        }
    }

    /// The code that copies one back, where that is not to follow a call.
    pub fn copy_back(&mut self, copy: VarId) -> Block {
        self.copies_out.extract_if(.., |each| each.0 == copy).flat_map(|each| each.1).collect()
    }

    /// A record of the compiler's own. One that is to own storage lies in a pool.
    pub fn new_record(&mut self, name: &str, ty: Type, pool: Option<&Pool>) -> Place {
        let Some(pool) = pool else { return Place::of(self.unit.new_temporary(name, ty)).at(self.span) };
        self.grow_pool(pool);
        self.at(name, ty, pool.latest())
    }

    /// Makes a call, with a temporary for its result. A record of more than a word goes before the arguments.
    pub fn call_for(
        &mut self,
        name: &str,
        call: Call,
        ty: Type,
        length: Option<Expr>,
        pool: Option<&Pool>,
    ) -> Value {
        if ty.is_record() {
            let result = self.new_record(name, ty, pool);
            if let Some(word) = self.only_word(result.clone()) {
                let value = self.call_for(name, call, self.type_of(&word), None, None).number();
                self.store(word, value);
            } else {
                self.emit_call(Call { args: [vec![Arg::Ref(result.clone())], call.args].concat(), ..call });
            }
            return self.read(result);
        }
        let result = match length {
            Some(length) => self.text_temporary(name, length),
            None => self.unit.new_temporary(name, ty),
        };
        self.emit_call(Call { result: Some(result), ..call });
        self.read(Place::of(result))
    }

    /// Emits a call, and then copies back the arguments that are copies of variables.
    pub fn emit_call(&mut self, call: Call) {
        let is_passed = |var| call.args.iter().filter_map(Arg::place).any(|place| place.var == var);
        let back: Block =
            self.copies_out.extract_if(.., |copy| is_passed(copy.0)).flat_map(|copy| copy.1).collect();
        self.emit(StmtKind::Call(call));
        self.block.extend(back);
    }
}

/// What is evaluated to find a variable.
fn indices(variable: &mut Value) -> impl Iterator<Item = &mut Expr> {
    let (place, range) = match variable {
        Value::Number(Expr { kind: ExprKind::Load(place), .. }) | Value::Text(Text::Place(place)) => {
            (place, None)
        }
        Value::Text(Text::Substring(place, first, last)) => (place, Some([&mut **first, &mut **last])),
        _ => unreachable!("it is a variable"),
    };
    place.indices_mut().chain(range.into_iter().flatten())
}
