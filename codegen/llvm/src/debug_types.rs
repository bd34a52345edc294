//! The types of variables for DWARF, in LLVM assembly, since LLVM's C interface has no strings and no run-time bounds.

use std::collections::BTreeMap;

use oxyc_ir::{
    BinaryOp, Component, Dope, Expr, ExprKind, Intrinsic, Meaning, Place, RecordId, Records, Type, Var,
    VarId, build,
};

pub struct Types<'a> {
    records: &'a Records,
    /// Each is a numbered node, since it may point to itself.
    structures: BTreeMap<RecordId, String>,
}

/// Whether the type of a dope's target describes that alone. Otherwise it describes the dope.
pub fn is_behind_address(target: &Var) -> bool {
    !target.is_array() && target.element_bytes().is_some()
}

/// The address of a word of the object that is described.
fn word_address(index: i64) -> String {
    format!("DW_OP_push_object_address, DW_OP_plus_uconst, {}", 8 * index)
}

fn word(index: usize) -> String {
    format!("!DIExpression({}, DW_OP_deref)", word_address(index as i64))
}

/// Which of a dope's words a value is.
fn word_of(value: &Expr, dope: VarId) -> Option<i64> {
    let ExprKind::Load(place) = &value.kind else { return None };
    place.subscripts().first().filter(|_| place.var == dope)?.as_int()
}

/// DWARF's operations for a value, if that comes from a dope alone.
fn operations(value: &Expr, dope: VarId) -> Option<String> {
    Some(match &value.kind {
        ExprKind::Const(_) => format!("DW_OP_consts, {}", value.as_int()? as u64),
        ExprKind::Convert(inner) => operations(inner, dope)?,
        // An extent below zero means to a debugger what zero does.
        ExprKind::Intrinsic(Intrinsic::Max, pair) if pair[1].as_int() == Some(0) => {
            operations(&pair[0], dope)?
        }
        ExprKind::Binary(op, a, b) => {
            let names = [(BinaryOp::Add, "plus"), (BinaryOp::Sub, "minus"), (BinaryOp::Mul, "mul")];
            let (_, name) = names.into_iter().find(|(own, _)| own == op)?;
            format!("{}, {}, DW_OP_{name}", operations(a, dope)?, operations(b, dope)?)
        }
        _ => format!("{}, DW_OP_deref", word_address(word_of(value, dope)?)),
    })
}

/// A string whose address is the first word of the object.
fn varying_string(length_word: i64) -> String {
    let (length, address) = (word_address(length_word), word(0));
    format!(
        "!DIStringType(name: \"character\", stringLengthExpression: !DIExpression({length}), \
         stringLocationExpression: {address})"
    )
}

fn array(element: &str, ranges: Vec<String>, more: &str) -> String {
    let ranges = ranges.join(", ");
    format!("!DICompositeType(tag: DW_TAG_array_type, baseType: {element}, elements: !{{{ranges}}}{more})")
}

impl<'a> Types<'a> {
    pub fn new(records: &'a Records) -> Self {
        Types { records, structures: BTreeMap::new() }
    }

    /// A module in which `!nodes` lists these types.
    pub fn assembly<'t>(&self, types: impl Iterator<Item = &'t String>) -> String {
        let types: Vec<_> = types.map(String::as_str).collect();
        let structures = self.structures.iter().map(|(id, node)| format!("!{} = {node}\n", id.0));
        let first = self.records.iter().count();
        // A named list holds only numbers.
        let (mut numbers, mut nodes) = (Vec::new(), structures.collect::<String>());
        for (number, ty) in (first..).zip(types) {
            if ty.starts_with("!DI") {
                nodes += &format!("!{number} = {ty}\n");
                numbers.push(format!("!{number}"));
            } else {
                numbers.push(ty.to_owned());
            }
        }
        format!("!nodes = !{{{}}}\n{nodes}", numbers.join(", "))
    }

    pub fn of_variable(&mut self, var: &Var, has_descriptor: bool) -> String {
        if !var.is_array() {
            return if var.ty == Type::Char && has_descriptor {
                varying_string(1)
            } else {
                self.element(var)
            };
        }
        let ranges = var.dims.iter().enumerate().map(|(number, dim)| {
            let bound = |side: &Expr, index| {
                side.as_int().map_or_else(|| word(2 + 2 * number + index), |value| value.to_string())
            };
            let upper = dim.upper.as_ref().map(|upper| format!(", upperBound: {}", bound(upper, 1)));
            format!("!DISubrange(lowerBound: {}{})", bound(&dim.lower, 0), upper.unwrap_or_default())
        });
        let data = if has_descriptor { format!(", dataLocation: {}", word(0)) } else { String::new() };
        array(&self.element(var), ranges.collect(), &data)
    }

    /// `None` if its shape or length rests on more than the dope.
    pub fn of_target(&mut self, target: &Var, dope: VarId) -> Option<String> {
        if is_behind_address(target) {
            return Some(self.element(target));
        } else if !target.is_array() {
            return Some(varying_string(word_of(target.len.as_ref()?, dope)?));
        }
        let (indirect, _) = target.indirect().zip(target.element_bytes())?;
        let ranges = target.dims.iter().zip(&indirect.strides).map(|(dim, stride)| {
            let fields = [&dim.lower, dim.upper.as_ref()?, &build::mul(stride, &indirect.span)];
            let [lower, upper, stride] =
                fields.map(|field| Some(format!("!DIExpression({})", operations(field, dope)?)));
            Some(format!("!DISubrange(lowerBound: {}, upperBound: {}, stride: {})", lower?, upper?, stride?))
        });
        let ranges = ranges.collect::<Option<_>>()?;
        Some(array(&self.element(target), ranges, &format!(", dataLocation: {0}, allocated: {0}", word(0))))
    }

    fn element(&mut self, var: &Var) -> String {
        let bits = 8 * var.element_bytes().unwrap_or(0);
        let basic = |name, encoding| {
            format!("!DIBasicType(name: \"{name}*{}\", size: {bits}, encoding: DW_ATE_{encoding})", bits / 8)
        };
        match var.ty {
            Type::Int(_) => basic("integer", "signed"),
            Type::Real(_) => basic("real", "float"),
            Type::Complex(_) => basic("complex", "complex_float"),
            Type::Logical(_) => basic("logical", "boolean"),
            Type::Char => format!("!DIStringType(name: \"character*{}\", size: {bits})", bits / 8),
            Type::Record(own) => {
                if !self.structures.contains_key(&own.id) {
                    self.structures.insert(own.id, String::new());
                    let record = &self.records[own.id];
                    let members: Vec<_> = record.components.values().map(|each| self.member(each)).collect();
                    let (name, members) = (&record.name, members.join(", "));
                    let node = format!(
                        "distinct !DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {bits}, elements: !{{{members}}})"
                    );
                    self.structures.insert(own.id, node);
                }
                format!("!{}", own.id.0)
            }
        }
    }

    fn member(&mut self, component: &Component) -> String {
        let mut alone = Var { dims: component.shape(), ..Var::temporary("", component.ty) };
        let held = match component.meaning {
            Meaning::Itself => None,
            Meaning::String => {
                (alone.ty, alone.len) = (Type::Char, alone.dims.remove(0).upper);
                None
            }
            Meaning::Dope(own) => self.held(own.ty, own.rank, own.length),
        };
        let ty = held.unwrap_or_else(|| self.of_variable(&alone, false));
        let (name, size, offset) = (&component.name, 8 * component.bytes(), 8 * component.offset);
        format!(
            "!DIDerivedType(tag: DW_TAG_member, name: \"{name}\", baseType: {ty}, size: {size}, offset: {offset})"
        )
    }

    /// That of an allocatable or pointer component.
    fn held(&mut self, ty: Type, rank: usize, length: Option<u64>) -> Option<String> {
        let dope = Dope::new(Place::of(VarId(0)), rank);
        let stored = || Expr::load(Type::LONG, dope.word(Dope::words(rank)));
        let length =
            (ty == Type::Char).then(|| length.map_or_else(stored, |length| Expr::long(length as i64)));
        let target = dope.target("", ty, length, false);
        let ty = self.of_target(&target, dope.place.var)?;
        let pointer = || format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {ty}, size: 64)");
        Some(if is_behind_address(&target) { pointer() } else { ty })
    }
}
