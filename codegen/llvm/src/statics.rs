//! Static storage: `COMMON` blocks, saved variables and constants.

use inkwell::module::Linkage;
use inkwell::values::{BasicValueEnum, GlobalValue, PointerValue};
use oxyc_ir::{AreaId, AreaName, Datum, Initial, Unit, Var};

use super::module::ModuleEmitter;

const CACHE_LINE: u32 = 64;
/// What gfortran gives a `COMMON` block, which may be the definition that the linker takes.
const COMMON_ALIGNMENT: u32 = 16;

impl<'ctx> ModuleEmitter<'ctx, '_> {
    /// Of an area that is mapped, it holds the address.
    pub fn area(&self, id: AreaId) -> GlobalValue<'ctx> {
        *self.areas.borrow_mut().entry(id).or_insert_with(|| self.new_area(id))
    }

    fn new_area(&self, id: AreaId) -> GlobalValue<'ctx> {
        let area = &self.program.areas[id];
        let symbol = match self.program.area_symbol(area) {
            Some(symbol) => symbol,
            None => format!("equivalence.{}.{}", self.program.units[Default::default()].name, id.0),
        };
        let private = self.options.owns_commons || area.name == AreaName::None;
        // A block may share its name with a procedure, where no other object needs to find it.
        let symbol = if private { format!("{symbol}.data") } else { symbol };
        let bytes = if self.mapped.areas.contains_key(&id) { size_of::<usize>() as u64 } else { area.bytes };
        let global = if self.object.first {
            self.define(&symbol, bytes, &area.initial)
        } else {
            self.module.add_global(self.zeros(bytes).get_type(), None, &symbol)
        };
        // Where `BLOCK DATA` defines it, gfortran's code for AVX counts on the alignment that it asked for.
        let is_defined_here = private || self.object.first && !area.initial.is_empty();
        global.set_alignment(match area.name {
            _ if is_defined_here => CACHE_LINE,
            // gfortran gives a module's small variable only what its size needs.
            AreaName::Global { .. } if (1..COMMON_ALIGNMENT.into()).contains(&bytes) => {
                1 << bytes.trailing_zeros()
            }
            _ => COMMON_ALIGNMENT,
        });
        if private {
            self.hide(global);
        } else if self.object.first && area.initial.is_empty() {
            global.set_linkage(Linkage::Common);
        }
        global
    }

    pub fn saved(&self, unit: &Unit, var: &Var, initial: &[Initial]) -> GlobalValue<'ctx> {
        let bytes = var.bytes().expect("a static variable has a constant size");
        let global = self.define(&format!("{}.{}", unit.name, var.name), bytes, initial);
        global.set_linkage(Linkage::Internal);
        global.set_alignment(if bytes >= CACHE_LINE.into() { CACHE_LINE } else { 16 });
        global
    }

    pub fn literal(&self, bytes: &[u8]) -> PointerValue<'ctx> {
        *self.literals.borrow_mut().entry(bytes.to_vec()).or_insert_with(|| {
            // Writable, because old code passes constants to routines that store them back.
            let global = self.global("text", self.context.const_string(bytes, true).into());
            global.set_linkage(Linkage::Private);
            global.set_alignment(if bytes.len() < 4 { 1 } else { 8 });
            global.as_pointer_value()
        })
    }

    /// A list for the runtime to read. Built on the stack, it would cost a store for each word.
    pub fn constant_words(&self, words: &[i64]) -> PointerValue<'ctx> {
        let long = self.context.i64_type();
        let words: Vec<_> = words.iter().map(|&word| long.const_int(word as u64, true)).collect();
        let global = self.global("words", long.const_array(&words).into());
        global.set_linkage(Linkage::Private);
        global.set_constant(true);
        global.set_unnamed_addr(true);
        global.as_pointer_value()
    }

    pub fn define_section(&self, name: &str, bytes: &[u8]) {
        let global = self.global("section", self.context.const_string(bytes, false).into());
        global.set_linkage(Linkage::Private);
        global.set_constant(true);
        global.set_alignment(1);
        global.set_section(Some(name));
        global.set_metadata(self.context.metadata_node(&[]), self.context.get_kind_id("exclude"));
    }

    fn define(&self, symbol: &str, bytes: u64, initial: &[Initial]) -> GlobalValue<'ctx> {
        let front = image(initial);
        let rest = self.zeros(bytes.max(1).saturating_sub(front.len() as u64));
        if front.is_empty() {
            return self.global(symbol, rest);
        }
        let front = self.context.const_string(&front, false).into();
        self.global(symbol, self.context.const_struct(&[front, rest], true).into())
    }

    fn global(&self, symbol: &str, value: BasicValueEnum<'ctx>) -> GlobalValue<'ctx> {
        let global = self.module.add_global(value.get_type(), None, symbol);
        global.set_initializer(&value);
        global
    }

    /// In two parts if need be, because inkwell counts an array's elements in 32 bits.
    fn zeros(&self, bytes: u64) -> BasicValueEnum<'ctx> {
        const BLOCK: u64 = 1 << 30;
        let array = |bytes: u64| self.int(1).array_type(bytes as u32);
        if bytes < BLOCK {
            return array(bytes).const_zero().into();
        }
        let blocks = array(BLOCK).array_type((bytes / BLOCK) as u32);
        self.context.struct_type(&[blocks.into(), array(bytes % BLOCK).into()], true).const_zero().into()
    }
}

/// The initial bytes, as far as the last that is not zero.
fn image(initial: &[Initial]) -> Vec<u8> {
    let mut image = Vec::new();
    for Initial { offset, count, value } in initial {
        let one = match value {
            Datum::Number(ty, value) => value.bytes(*ty),
            Datum::Bytes(bytes) => bytes.clone(),
        };
        let (start, end) = (*offset as usize, *offset as usize + one.len() * *count as usize);
        if one.iter().any(|&byte| byte != 0) && end > image.len() {
            image.resize(end, 0);
        }
        image.iter_mut().take(end).skip(start).zip(one.iter().cycle()).for_each(|(byte, new)| *byte = *new);
    }
    image
}
