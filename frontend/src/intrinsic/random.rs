//! `RANDOM_NUMBER` and its seed.

use oxyc_ir::library::*;
use oxyc_ir::{Arg, Expr, Type};

use super::operands::Operands;
use super::signature::SubroutineEntry;
use super::signature::Takes::{Harvest, Number, Result, Seed};
use super::system;
use crate::builder::{Builder, by_value, int_arg};
use crate::options::Options;
use crate::types::{LOGICAL, kind};

const SEED_BYTES: i64 = 32;

pub const SUBROUTINES: &[SubroutineEntry] = &[
    ("random_number", "harvest", &[Harvest], random_number),
    ("random_seed", "size? put? get?", &[Result(Type::INT), Seed], random_seed),
    ("random_init", "repeatable image_distinct", &[Number(LOGICAL)], |code, args| {
        code.runtime(&RANDOM_INIT, [by_value(args.number(0), Type::BOOL)]);
    }),
];

/// The number of default integers in a seed.
pub fn seed_size(options: &Options) -> i64 {
    SEED_BYTES / options.default_int().bytes() as i64
}

fn random_number(code: &mut Builder, args: &Operands) {
    let harvest = args.array(code, 0);
    code.for_elements(&harvest, |code, element| {
        let function = if harvest.ty.is_wide() { &RANDOM_NUMBER16 } else { &RANDOM_NUMBER };
        let value = code.runtime_value(function, [int_arg(kind(harvest.ty).into())]);
        code.put(element, value.into());
    });
}

fn random_seed(code: &mut Builder, args: &Operands) {
    let (ty, size) = (code.options.default_int(), seed_size(code.options));
    let kind = int_arg(ty.bytes() as i64);
    match args.list.iter().position(Option::is_some) {
        None => code.runtime(&RANDOM_INIT, [Arg::Value(Expr::bool(false))]),
        Some(0) => args.store(code, 0, Expr::long(size)),
        Some(1) => {
            let (seed, _) = system::vector(code, args, 1, ty, size);
            code.runtime(&RANDOM_PUT, [seed, kind]);
        }
        Some(_) => {
            let (seed, mut afterwards) = system::vector(code, args, 2, ty, size);
            code.runtime(&RANDOM_GET, [seed, kind]);
            code.block.append(&mut afterwards);
        }
    }
}
