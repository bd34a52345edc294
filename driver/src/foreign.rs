//! What the objects of a link tell of the foreign routines that the program names.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use oxyc_ir::{Library, Program, Underscores};
use petgraph::unionfind::UnionFind;

use crate::objects::{Object, Objects};

/// How the names of BLAS and LAPACK libraries begin, after `lib`.
const LINEAR_ALGEBRA: &[&str] = &[
    "blas",
    "lapack",
    "refblas",
    "reflapack",
    "openblas",
    "flexiblas",
    "blis",
    "f77blas",
    "satlas",
    "tatlas",
    "mkl",
    "armpl",
];
/// LAPACK's two clocks.
const CLOCKS: &[&str] = &["second", "dsecnd"];
/// The BLAS, less the letter that gives the type.
const BLAS: &str = "asum axpy cabs1 casum cnrm2 copy dot dotc dotu drot dscal dsdot gbmv gemm gemv ger gerc geru \
    hbmv hemm hemv her her2 her2k herk hpmv hpr hpr2 nrm2 rot rotg rotm rotmg sbmv scal sdot spmv spr spr2 srot \
    sscal swap symm symv syr syr2 syr2k syrk tbmv tbsv tpmv tpsv trmm trmv trsm trsv zasum znrm2";
const OTHER_BLAS: &[&str] = &["isamax", "idamax", "icamax", "izamax", "lsame"];
/// The C library's mathematics, less the `f` of single precision. Fortran reaches it by `%VAL`.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 \
    fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma log log10 log1p log2 logb lrint lround \
    modf nearbyint nextafter pow remainder rint round scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn is_blas(routine: &str) -> bool {
    OTHER_BLAS.contains(&routine)
        || routine.strip_prefix(['s', 'd', 'c', 'z']).is_some_and(|rest| is_among(BLAS, rest))
}

fn is_linear_algebra(object: &Object) -> bool {
    let file = Path::new(object.name.split('(').next().unwrap_or_default()).file_name().unwrap_or_default();
    let file = file.to_string_lossy().to_lowercase();
    let stem = file.strip_prefix("lib").unwrap_or(&file);
    let has_stem = |known: &&str| {
        stem.strip_prefix(known)
            .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic()) || *known == "openblas")
    };
    !file.ends_with(".o") && LINEAR_ALGEBRA.iter().any(has_stem)
}

fn is_known_pure(program: &Program, routine: &str, definer: Option<&Object>) -> bool {
    let is_libm =
        is_among(LIBM, routine) || routine.strip_suffix('f').is_some_and(|rest| is_among(LIBM, rest));
    match definer {
        Some(object) if is_linear_algebra(object) => !CLOCKS.contains(&routine),
        // An object of the user's own, with state, may have taken the name for something else.
        Some(object) => is_blas(routine) && !(object.keeps_addresses && object.name.ends_with(".o")),
        None => is_blas(routine) || is_libm && program.underscores == Underscores::None,
    }
}

/// Notes in the program which of these routines of other objects are pure, and what each can reach.
pub fn describe(program: &mut Program, routines: &HashSet<String>, objects: &Objects) {
    let taken = &objects.taken;
    let mut definers = HashMap::new();
    for (at, object) in taken.iter().enumerate() {
        object.defines.iter().for_each(|symbol| _ = definers.entry(symbol).or_insert(at));
    }
    let mut groups = UnionFind::new(taken.len());
    for (at, object) in taken.iter().enumerate() {
        object
            .needs
            .iter()
            .filter_map(|symbol| definers.get(symbol))
            .for_each(|&other| _ = groups.union(at, other));
    }
    let names: HashMap<_, _> = program.linked_names().map(|(name, symbol)| (symbol, name)).collect();
    let (mut libraries, mut pure) = (vec![Library::default(); taken.len()], BTreeSet::new());
    for (at, object) in taken.iter().enumerate() {
        let library = &mut libraries[groups.find(at)];
        let named = object.needs.union(&object.defines).filter_map(|symbol| names.get(symbol));
        library.reaches.extend(named.cloned());
        library.keeps_addresses |= object.keeps_addresses && !is_linear_algebra(object);
    }
    for routine in routines {
        let definer = definers.get(&program.symbol(routine)).copied();
        pure.extend(is_known_pure(program, routine, definer.map(|at| &taken[at])).then(|| routine.clone()));
        definer.into_iter().for_each(|at| _ = libraries[groups.find(at)].routines.insert(routine.clone()));
    }
    // Code that was not looked into may join any two of them.
    libraries.retain(|library| !library.routines.is_empty() && !objects.opaque);
    program.foreign.libraries = libraries;
    program.foreign.pure.append(&mut pure);
}
