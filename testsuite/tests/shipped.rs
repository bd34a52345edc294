//! Libraries that gfortran compiled, used through its module files.

use oxyc_testsuite::project::Project;

/// With the library's object and module files in `lib`.
fn project() -> Project {
    let project = Project::new(&[]);
    project.prints(r#"cp "$ROOT"/testsuite/shipped/user.f90 .; mkdir lib"#);
    project.prints(r#"cd lib; gfortran -c "$ROOT"/testsuite/shipped/library.f90"#);
    project
}

#[test]
fn a_library_s_user_gets_gfortran_s_answers() {
    let project = project();
    let right = project.prints("gfortran -Ilib user.f90 lib/library.o; rm own.mod; ./a.out");
    assert_eq!(project.prints("oxyc -Ilib -c user.f90; oxyc user.o lib/library.o 2>&1; ./a.out"), right);
    assert_eq!(
        project.prints("oxyc -O0 --check --backend rust -Ilib user.f90 lib/library.o 2>&1; ./a.out"),
        right
    );
}

#[test]
fn what_the_compilers_do_differently_is_refused_where_it_is_used() {
    let project = project();
    for (statement, message) in [
        ("type(figure) f", "`figure` needs a type with bindings"),
        ("type(named) f", "a component after a deferred length"),
        ("print *, both(1)", "up to 16 bytes"),
        ("print *, either(1)", "`anything` needs `CLASS`"),
        ("print *, title", "a variable of deferred length"),
        ("print *, small(1, 2)", "`write_small` needs `CLASS`"),
        ("call wide(4_'a')", "a string of kind 4"),
        ("call maybe(1)", "`VALUE`"),
        ("type(handle) h; print *, h%secret", "private"),
    ] {
        project.write("a.f90", format!("use lib_apart; use lib\n{statement}\nend\n"));
        project.fails("oxyc -Ilib -c a.f90", 1, message);
        project.fails("oxyc -Ilib -c a.f90", 1, "a.f90:2:");
    }
}

#[test]
fn a_damaged_file_or_another_version_is_an_error() {
    let project = project();
    project.write("a.f90", "use lib\nend\n");
    for (edit, message) in [("sed 1s/15/14/", "gfortran 8 to 14"), ("head -c 9000", "is damaged")] {
        project.fails(&format!("zcat <lib/lib.mod | {edit} | gzip >lib.mod; oxyc -c a.f90"), 1, message);
    }
}

#[test]
fn a_program_on_several_pes_writes_a_netcdf_file() {
    let program = "use netcdf
        real(8) :: u(4, 8), back(4, 8)
        !$oxy SINGLECOPY u(*, SPLIT RING)
        integer :: file, dims(2), var
        character(8) :: units
        !$oxy LOOP SPLIT RING
        do j = 1, 8
          u(:, j) = j
        end do
        call check(nf90_create('u.nc', nf90_clobber, file))
        call check(nf90_def_dim(file, 'x', 4, dims(1)))
        call check(nf90_def_dim(file, 'y', nf90_unlimited, dims(2)))
        call check(nf90_def_var(file, 'u', nf90_double, dims, var))
        call check(nf90_put_att(file, var, 'units', 'm/s'))
        call check(nf90_enddef(file))
        call check(nf90_put_var(file, var, u))
        call check(nf90_close(file))
        call check(nf90_open('u.nc', nf90_nowrite, file))
        back = 0
        call check(nf90_get_var(file, var, back(:, ::2), start=[1, 5], count=[4, 4]))
        call check(nf90_get_att(file, var, 'units', units))
        print '(8f4.1, 1x, a)', back(2, :), trim(units)
        call check(nf90_close(-1))
      contains
        subroutine check(status)
          integer, intent(in) :: status
          if (status /= nf90_noerr) print '(a)', trim(nf90_strerror(status))
        end subroutine
      end";
    let project = Project::new(&[("a.f90", program)]);
    let printed = project.prints("oxyc $(nf-config --fflags) a.f90 -lnetcdff; OXY_PES=2 ./a.out");
    assert_eq!(printed, " 5.0 0.0 6.0 0.0 7.0 0.0 8.0 0.0 m/s\nNetCDF: Not a valid ID\n");
}
