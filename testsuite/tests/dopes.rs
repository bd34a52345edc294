//! The statements that [`Dope`] makes, held to gfortran's idea of a descriptor through both back ends.

use std::fs;
use std::process::Command;

use oxyc_ir::source::Span;
use oxyc_ir::{
    Arg, Call, Callee, Dim, Dope, Expr, Place, Program, Stmt, StmtKind, Triplet, Type, Unit, UnitKind, Var,
    VarId, indirect, print,
};
use oxyc_testsuite::case::Case;
use oxyc_testsuite::process::succeed;

const FOREIGN: &str = "
subroutine fill(a)
  integer, allocatable :: a(:, :)
  a(:, :) = reshape([(i, i = 1, size(a))], shape(a))
  print '(*(i3))', lbound(a), ubound(a), a(1, 3)
end
subroutine show(p)
  integer, pointer :: p(:)
  print '(*(i3))', lbound(p), ubound(p), p
end
subroutine free(a)
  integer, allocatable :: a(:, :)
  print '(l3)', allocated(a)
  if (allocated(a)) deallocate (a)
end
subroutine tell(flag)
  logical, optional :: flag
  if (present(flag)) print '(l3)', flag
  if (.not. present(flag)) print '(a)', 'absent'
end
";

const EXPECTED: &str =
    "  0  2  2  5  5\n -1  2 11  8  5  2\n  F\n  T\n  1  2  8  2\n  F\n  F\n  T\n  F\nabsent\n";

fn external(name: &str, arg: Arg) -> Vec<StmtKind> {
    vec![StmtKind::Call(Call { callee: Callee::External(name.to_owned()), args: vec![arg], result: None })]
}

fn program() -> Program {
    let (mut program, span) = (Program::default(), Span::default());
    let mut unit = Unit { kind: UnitKind::Main, ..Unit::new("main", span) };
    let [own, moved, pointer] = [("a", 2), ("b", 2), ("p", 1)]
        .map(|(name, rank)| Dope::new(Place::of(unit.vars.push(Dope::variable(name, rank))), rank));
    let a = unit.vars.push(own.target("a", Type::INT, None, true));
    let p = unit.vars.push(pointer.target("p", Type::INT, None, false));
    let section = |unit: &Unit, var: VarId, first: &[i64], dim, [extent, step]: [i64; 2]| -> Var {
        let first = Place::element(var, first.iter().copied().map(Expr::long).collect());
        let triplet = Triplet { dim, extent: Expr::long(extent), step: Expr::long(step) };
        indirect::section(&program.records, unit, &first, &[triplet])
    };
    let row = unit.vars.push(section(&unit, a, &[1, 5], 1, [4, -1]).rebase([Expr::long(-1)]));
    let halved = unit.vars.push(section(&unit, p, &[0], 0, [2, 2]));
    let dims = vec![Dim::new(Expr::long(1), Expr::long(4))];
    let packed = unit.vars.push(Var::at("packed", Type::INT, None, dims, pointer.base()));
    let pass = |name, dope: &Dope| external(name, Arg::Ref(dope.place.clone()));
    let tell = |test| external("tell", Arg::Temp(test));
    let bounds = [(0, 2), (2, 5)].map(|(lower, upper)| (Expr::long(lower), Expr::long(upper)));
    let steps = [
        own.nullify(),
        own.allocate(Type::INT, None, &bounds, None, "", "a"),
        pass("fill", &own),
        pointer.associate(&mut unit, row),
        pass("show", &pointer),
        tell(unit.descriptor(p).is_contiguous()),
        tell(pointer.is_associated_with(unit.descriptor(row))),
        pointer.associate(&mut unit, halved),
        pass("show", &pointer),
        tell(pointer.is_associated_with(unit.descriptor(packed))),
        moved.move_from(&own),
        pass("free", &own),
        pass("free", &moved),
        tell(moved.is_set()),
        moved.release(),
        external("tell", unit.absent(Type::BOOL)),
    ];
    unit.body = steps.into_iter().flatten().map(|kind| Stmt::new(span, kind)).collect();
    program.units.push(unit);
    program
}

#[test]
fn gfortran_reads_and_frees_what_dopes_describe() {
    let work = tempfile::tempdir().expect("a temporary folder");
    let text = print::complete(&program());
    for (name, text) in [("part.f90", FOREIGN), ("dopes.ir", &text), ("dopes.out", EXPECTED)] {
        fs::write(work.path().join(name), text).expect("the file can be written");
    }
    succeed(Command::new("gfortran").current_dir(&work).args(["-c", "part.f90"]));
    let (case, object) = (Case::read(&work.path().join("dopes.ir")), work.path().join("part.o"));
    for backend in ["llvm", "rust"] {
        assert_eq!(case.check(&["--backend", backend, &object.to_string_lossy()]), Ok(()));
    }
}
