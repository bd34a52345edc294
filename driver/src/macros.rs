//! The macros that gfortran 12 defines for the preprocessor on x86-64 Linux.

use crate::arguments::SourceFlags;

const ALWAYS: &str = r#"__OXYC__=1 __GFORTRAN__=1 _LANGUAGE_FORTRAN=1
    __GNUC__=12 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=0 __VERSION__="12.2.0"
    __ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412
    __BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __FLOAT_WORD_ORDER__=__ORDER_LITTLE_ENDIAN__
    _LP64=1 __LP64__=1 __CHAR_BIT__=8 __BIGGEST_ALIGNMENT__=16 __NO_MATH_ERRNO__=1
    __SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG__=8 __SIZEOF_LONG_LONG__=8 __SIZEOF_POINTER__=8
    __SIZEOF_SIZE_T__=8 __SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8 __SIZEOF_LONG_DOUBLE__=16
    __GFC_INT_1__=1 __GFC_INT_2__=1 __GFC_INT_8__=1 __GFC_INT_16__=1 __GFC_REAL_10__=1 __GFC_REAL_16__=1
    __ATOMIC_RELAXED=0 __ATOMIC_CONSUME=1 __ATOMIC_ACQUIRE=2 __ATOMIC_RELEASE=3 __ATOMIC_ACQ_REL=4
    __ATOMIC_SEQ_CST=5 __FINITE_MATH_ONLY__=0"#;

/// Each as `NAME=VALUE`. Those for `-ffast-math` are left out, since the flag has only part of its effect.
pub fn predefined(flags: &SourceFlags) -> impl Iterator<Item = &'static str> {
    let position = flags.features.iter().rev().find_map(|feature| match &*feature.to_lowercase() {
        "no-pic" | "no-pie" => Some(""),
        "pic" => Some("__PIC__=2 __pic__=2"),
        _ => None,
    });
    let position = position.unwrap_or("__PIC__=2 __pic__=2 __PIE__=2 __pie__=2");
    let optimised = if flags.optimised { "__OPTIMIZE__=1" } else { "" };
    let openmp = if flags.is_on("openmp") { "_OPENMP=201511" } else { "" };
    let openacc = if flags.is_on("openacc") { "_OPENACC=201711" } else { "" };
    [ALWAYS, position, optimised, openmp, openacc].into_iter().flat_map(str::split_whitespace)
}
