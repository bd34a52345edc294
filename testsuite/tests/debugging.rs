//! What `--check` and gdb find in a program that has allocatables and pointers.

use oxyc_testsuite::project::Project;

const DECLARATIONS: &str = "module m
  type node
    integer :: v = 1
    type(node), pointer :: next => null()
    real, allocatable :: w(:)
  contains
    procedure :: get
  end type
contains
  integer function get(self)
    class(node) :: self
    get = 4
  end function
  function leak() result(p)
    real, pointer :: p(:)
    real, target :: own(3)
    own = 1
    p => own
  end function
  subroutine take(a, maybe)
    real :: a(:)
    real, optional :: maybe(3)
  end subroutine
  subroutine rows(n, a, word)
    real :: a(2, n)
    character(3) :: word
  end subroutine
  subroutine need(k, count, list, word, o)
    integer, optional :: count
    real, optional :: list(:)
    character(*), optional :: word
    class(node), optional :: o
    if (present(count) .and. count > 0) print *, merge(size(list), 0, present(list))
    if (k == 1) print *, count
    if (k == 2) print *, size(list)
    if (k == 3) word = 'a'
    if (k == 4) print *, o%v
    if (k == 5) call take(list)
  end subroutine
end module
use m
real, allocatable, target :: a(:), b(:), c(:, :), s
real, pointer :: p(:), q(:)
class(node), allocatable :: o
type(node), pointer :: n, other
type(node) :: x
procedure(), pointer :: f => null()
allocate(b(4), c(2, 3), source=1.0)
read *, k
select case (k)
";

const UNSET: &str = "is used, but is not allocated or associated";
const DANGLING: &str = "is used, but its target has been deallocated or has gone out of scope";
const UNLIKE: &str = "the shapes of the arrays do not conform";

const FAULTS: &[(&str, &str)] = &[
    ("a(1) = 1", UNSET),
    ("a = 1", UNSET),
    ("b = a", UNSET),
    ("print *, size(a)", UNSET),
    ("call take(a)", UNSET),
    ("print *, s", UNSET),
    ("print *, o%get()", UNSET),
    ("print *, x%next%v", UNSET),
    ("print *, sum(x%w)", UNSET),
    ("call f", UNSET),
    ("p => b(2:); deallocate(b); print *, p(1)", DANGLING),
    ("p => b; b = [b, b]; call take(p)", DANGLING),
    ("p => leak(); print *, p", DANGLING),
    ("allocate(n); other => n; deallocate(n); allocate(n); other%v = 2", DANGLING),
    ("allocate(p(3)); q => p; deallocate(p); deallocate(q)", "its target already has been"),
    ("b(:) = c(1, :)", UNLIKE),
    ("where (c(1, :) > 0) b = 1", UNLIKE),
    ("print *, matmul(c, b)", UNLIKE),
    ("p(1:k) => b", "`p` is given more elements than its target has"),
    ("p => b(2:k)", "above its upper bound 4"),
    ("call take(b, c(1, k:1:-1))", "above its upper bound 3"),
    ("call rows(3, b, 'abc')", "the argument for `a` of `rows` is too short"),
    ("call rows(3, c(2, 1), 'abc')", "the argument for `a` of `rows` is too short"),
    ("call rows(2, b, 'ab')", "the argument for `word` of `rows` is too short"),
];

#[test]
fn each_fault_is_told_with_its_line() {
    let cases = FAULTS.iter().zip(1..).map(|((code, _), number)| format!("case ({number}); {code}\n"));
    let sound = "case (100:); call need(k - 100)\ncase (0); call need(0); call need(0, 0); call rows(3, c, 'abcd'); call take(b(9:8), a); deallocate(b); b = [1.0]; p => b; print '(f3.1)', p\nend select\nend\n";
    let project = Project::new(&[("p.f90", &format!("{DECLARATIONS}{}{sound}", cases.collect::<String>()))]);
    for flags in ["-O2", "-O0 --backend rust"] {
        assert_eq!(project.prints(&format!("oxyc --check {flags} p.f90; echo 0 | ./a.out")), "1.0\n");
        for ((_, message), number) in FAULTS.iter().zip(1..) {
            let place = format!("p.f90:{}: ", DECLARATIONS.lines().count() + number);
            for wanted in [&place, *message] {
                project.fails(&format!("echo {number} | ./a.out"), 2, wanted);
            }
        }
        for (name, k) in ["count", "list", "word", "o", "list"].iter().zip(1..) {
            let line = 1 + DECLARATIONS.lines().position(|line| line.contains(&format!("k == {k}"))).unwrap();
            let wanted = format!("p.f90:{line}: `{name}` is used, but is absent");
            project.fails(&format!("echo {} | ./a.out", 100 + k), 2, &wanted);
        }
    }
}

/// Much code passes an array that it allocates only for some inputs.
#[test]
fn a_check_of_bounds_lets_an_unallocated_array_be_passed() {
    let project =
        Project::new(&[("p.f90", &format!("{DECLARATIONS}case (1); call take(a)\nend select\nend\n"))]);
    project.prints("oxyc -O0 -fcheck=bounds p.f90; echo 1 | ./a.out");
    project.fails("oxyc -O0 -fcheck=pointer p.f90; echo 1 | ./a.out", 2, UNSET);
}

#[test]
fn gdb_shows_allocatables_pointers_and_their_components() {
    let source = "module m
          type node
            character(3) :: tag = 'abc'
            character(:), allocatable :: name
            integer, allocatable :: w(:)
            type(node), pointer :: next => null()
          end type
          integer, allocatable :: kept(:), never(:), one
        contains
          subroutine s(part, self)
            integer :: part(0:, :)
            class(node) :: self
            character(:), allocatable :: text
            integer, pointer :: p(:)
            text = 'hello'; kept = [5, 6]; one = 8; p => self%next%w(3:1:-2)
            print *, allocated(never)
          end subroutine
        end module
        use m
        integer, allocatable :: a(:, :)
        type(node) :: x
        a = reshape([(i, i = 1, 9)], [3, 3])
        allocate(x%next); x%name = 'first'; x%next%w = [7, 8, 9]
        call s(a(::2, 2:), x)
        end";
    let project = Project::new(&[("p.f90", source)]);
    let asked =
        ["part", "part(1,2)", "text", "kept", "never", "one", "p", "self%tag", "self%name", "self%next%w"];
    let asked: String = asked.iter().map(|name| format!(" -ex 'print {name}'")).collect();
    let said = project.prints(&format!(
        "oxyc -g -O0 p.f90; OXY_PES=1 gdb -nx -batch a.out -ex 'break p.f90:16' -ex run {asked} -ex up -ex 'print a(2,3)'"
    ));
    let values: Vec<_> =
        said.lines().filter_map(|line| Some(line.strip_prefix('$')?.split_once(" = ")?.1)).collect();
    let right =
        "((4, 6) (7, 9)); 9; 'hello'; (5, 6); <not allocated>; 8; (9, 7); 'abc'; 'first'; (7, 8, 9); 8";
    assert_eq!(values.join("; "), right, "{said}");
}
