//! Make, CMake, Meson and fpm build a project with modules and submodules, and Python loads a library.

use oxyc_testsuite::project::Project;

const INTERFACE: &str = "module shapes
  interface
    module function area(sides)
      real, intent(in) :: sides(:)
      real :: area
    end function
  end interface
end module
";

const BODY: &str = "submodule (shapes) shapes_body
contains
  module procedure area
    area = product(sides)
  end procedure
end submodule
";

const MAIN: &str = "program main\n  use shapes\n  print '(f4.1)', area([2.0, 3.5])\nend program\n";

fn project() -> Project {
    Project::new(&[("shapes.f90", INTERFACE), ("body.f90", BODY), ("main.f90", MAIN)])
}

#[test]
fn make_compiles_again_only_what_an_edit_reaches() {
    let project = project();
    project.write(
        "Makefile",
        "main: shapes.o body.o main.o\n\t$(FC) $^ -o $@\n%.o: %.f90\n\t$(FC) -J mod -MD -c $<\n-include *.d\n",
    );
    assert_eq!(project.prints("mkdir mod; make -s FC=oxyc; ./main"), " 7.0\n");
    let again = project.prints("touch -d 2001-01-01 * mod/*; echo '! note' >> shapes.f90; make FC=oxyc");
    assert!(again.contains("shapes.f90") && !again.contains("main.f90"), "{again}");
}

#[test]
fn cmake_finds_the_order_of_modules() {
    let project = project();
    project.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)
         project(shapes Fortran)
         set(CMAKE_Fortran_MODULE_DIRECTORY mod)
         add_library(shapes body.f90 shapes.f90)
         add_executable(main main.f90)
         target_link_libraries(main shapes)",
    );
    project.prints("FC=oxyc cmake -G Ninja -B build; cmake --build build");
    assert_eq!(project.prints("build/main"), " 7.0\n");
}

#[test]
fn meson_takes_it_for_gfortran() {
    let project = project();
    project.write(
        "meson.build",
        "project('shapes', 'fortran')
maths = meson.get_compiler('fortran').find_library('m')
shapes = static_library('shapes', 'body.f90', 'shapes.f90')
executable('main', 'main.f90', link_with: shapes, dependencies: maths)",
    );
    project.prints("FC=oxyc meson setup build; ninja -C build");
    assert_eq!(project.prints("build/main"), " 7.0\n");
}

/// These are its commands for a compiler whose name it does not know, which it also gives the sources in C.
#[test]
fn fpm_s_commands_work() {
    let project = project();
    project.write("clock.c", "int ticks(void) { return TICKS; }\n");
    project.prints(
        "mkdir b; for f in shapes body main; do oxyc -c $f.f90 -module b -Ib -o b/$f.o; done
         oxyc -c clock.c -DTICKS=3 -o b/clock.o; ar -rs b/lib.a b/shapes.o b/body.o b/clock.o",
    );
    assert_eq!(project.prints("oxyc b/main.o b/lib.a -o main; ./main"), " 7.0\n");
    project.write(
        "ticks.f90",
        "interface\ninteger function ticks() bind(c)\nend\nend interface\nprint '(i0)', ticks()\nend\n",
    );
    assert_eq!(project.prints("oxyc -DTICKS=4 ticks.f90 clock.c; ./a.out"), "4\n");
}

#[test]
fn python_loads_a_library() {
    let project = project();
    project.write(
        "face.f90",
        "real function volume(n, sides) bind(c)
           use shapes
           integer, value :: n
           real :: sides(n)
           volume = area(sides)
           print '(a)', 'called'
         end",
    );
    project.write(
        "load.py",
        "from ctypes import *
volume = CDLL('./libshapes.so').volume
volume.restype = c_float
assert volume(3, (c_float*3)(2, 3, 4)) == 24",
    );
    let build = "oxyc -shared -fPIC face.f90 body.f90 shapes.f90 -o libshapes.so";
    assert_eq!(project.prints(&format!("{build}; python3 load.py")), "called\n");
}
