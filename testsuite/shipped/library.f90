! What gfortran compiles. `user.f90` is compiled against its module files.
module lib_base
  use iso_c_binding, only: c_int, c_ptr, c_null_ptr, c_double
  use iso_fortran_env, only: wp => real64, int64
  implicit none
  real(wp), parameter :: third = 1.0_wp/3, tiny_one = -1.0e-300_wp
  real, parameter :: table(2, 0:1) = reshape([1.5, -2.5, 0.0, 1e10], [2, 2])
  complex(wp), parameter :: unit_i = (0, 1)
  integer(int64), parameter :: least = -huge(0_int64) - 1
  character(*), parameter :: motto = "it's \ here"//achar(9)//'.', words(2) = ['ab', 'cd']
  logical, parameter :: yes = .true.
  enum, bind(c)
    enumerator :: red = 3, green
  end enum
  type point
    real(wp) :: x = 1, y = 2, z = 3
    integer :: tag = 7
  end type
  type(point), parameter :: origin = point(0, 0, 0, -1)
  type, extends(point) :: heavy
    real :: mass = 9
  end type
  type handle
    private
    type(c_ptr) :: address = c_null_ptr
    integer, public :: uses = 0
    integer :: secret(3) = 5
  end type
  type bag
    integer, allocatable :: items(:)
    type(point) :: at
    type(bag), pointer :: next => null()
    procedure(curve), pointer, nopass :: shape => null()
    character(:), allocatable :: name
  end type
  type noisy
    integer :: id = 0
  contains
    final :: farewell
  end type
  abstract interface
    pure real(wp) function curve(x)
      import
      real(wp), intent(in) :: x
    end function
  end interface
  integer :: calls = 10, ended = 0
  real, allocatable :: shared(:, :)
  real, pointer :: view(:) => null()
  procedure(curve), pointer :: chosen => null()
  procedure(real), pointer :: loose => null()
  character(6) :: label = 'start'
  integer(c_int), bind(c, name='LibLevel') :: level = 4
  integer :: first, second
  common /pair/ first, second
  namelist /state/ calls, label
contains
  subroutine farewell(self)
    type(noisy), intent(inout) :: self
    ended = ended + self%id
  end subroutine
  integer function secret_of(h)
    type(handle), intent(in) :: h
    secret_of = sum(h%secret)
  end function
end module

module lib
  use lib_base
  implicit none
  private :: show_int, show_reals, show_text, add_points, from_real
  interface show
    module procedure show_int, show_reals, show_text
  end interface
  interface operator(+)
    module procedure add_points
  end interface
  interface operator(.dot.)
    module procedure dot
  end interface
  interface assignment(=)
    module procedure from_real
  end interface
  interface point
    module procedure diagonal
  end interface
  interface
    subroutine outside(a)
      real, intent(inout) :: a(:)
    end subroutine
  end interface
contains
  character(12) function show_int(n, width)
    integer, intent(in) :: n
    integer, intent(in), optional :: width
    write (show_int, '(i0)') n
    if (present(width)) write (show_int, '(i0, a, i0)') n, ':', width
  end function
  function show_reals(a) result(text)
    real, intent(in) :: a(:)
    character(5*size(a)) :: text
    write (text, '(*(f5.1))') a
  end function
  function show_text(s, tail) result(text)
    character(*), intent(in) :: s
    character(*), intent(in), optional :: tail
    character(:), allocatable :: text
    text = '<'//s//'>'
    if (present(tail)) text = text//tail
  end function
  elemental type(point) function add_points(a, b)
    type(point), intent(in) :: a, b
    add_points = point(a%x + b%x, a%y + b%y, a%z + b%z, a%tag + b%tag)
  end function
  real(wp) function dot(a, b)
    type(point), intent(in) :: a, b
    dot = a%x*b%x + a%y*b%y + a%z*b%z
  end function
  subroutine from_real(p, r)
    type(point), intent(out) :: p
    real, intent(in) :: r
    p%x = r
  end subroutine
  type(point) function diagonal(s)
    character(*), intent(in) :: s
    diagonal = point(len(s), len(s), len(s), 0)
  end function
  subroutine scale(a, by)
    real(wp), intent(inout) :: a(0:)
    real(wp), value :: by
    a = by*a + lbound(a, 1)
  end subroutine
  real(wp) function total(a, more)
    real(wp), intent(in), target :: a(:)
    real(wp), intent(in), optional, contiguous :: more(:, :)
    total = sum(a)
    if (present(more)) total = total + sum(more)
  end function
  function ramp(n, a) result(r)
    integer, intent(in) :: n
    real, intent(in) :: a(:, :)
    real :: r(max(n, 1), size(a, 2) + 1)
    r = sum(a)
  end function
  function evens(n)
    integer, intent(in) :: n
    integer, allocatable :: evens(:)
    integer :: i
    evens = [(2*i, i = 1, n)]
  end function
  subroutine renew(a, s, names, one)
    integer, allocatable, intent(out) :: a(:), one
    character(:), allocatable, intent(out) :: s, names(:)
    allocate (a(-1:1), one, source=3)
    allocate (character(4) :: s)
    s(:) = 'anew'
    names = ['abc', 'def']
  end subroutine
  subroutine longest(names, n)
    character(*), intent(inout) :: names(:)
    integer, intent(out) :: n
    n = maxval(len_trim(names))
    names(size(names)) = 'z'
  end subroutine
  subroutine fill(b, n)
    type(bag), intent(out) :: b
    integer, intent(in) :: n
    allocate (b%items(n), source=n)
    b%name = repeat('n', n)
    b%shape => square
  end subroutine
  type(bag) function doubled(b)
    type(bag), intent(in) :: b
    doubled%items = [b%items, b%items]
    doubled%name = b%name//b%name
  end function
  pure real(wp) function square(x)
    real(wp), intent(in) :: x
    square = x*x
  end function
  real(wp) function at_two(f, visit)
    procedure(curve) :: f
    optional :: visit
    interface
      subroutine visit(a, s)
        real, intent(inout) :: a(:)
        character(*), intent(in) :: s
      end subroutine
    end interface
    real :: work(5)
    work = [1, 2, 3, 4, 5]
    if (present(visit)) call visit(work(5:1:-2), 'back')
    at_two = f(2.0_wp) + work(3)
  end function
  subroutine share(n)
    integer, intent(in) :: n
    calls = calls + 1
    allocate (shared(n, 2:3), view(n), source=1.5)
    second = first + level
    label = 'shared'
    chosen => square
  end subroutine
  function middle(a) result(p)
    real, target :: a(:)
    real, pointer :: p(:)
    p => a(2:size(a) - 1)
  end function
  integer function rank_of(a)
    real, intent(in) :: a(..)
    rank_of = 10*rank(a) + size(a)
  end function
  subroutine first_word(buffer, word)
    !GCC$ ATTRIBUTES NO_ARG_CHECK :: buffer
    type(*), dimension(*) :: buffer
    integer, intent(out) :: word
    call via(buffer, word)
  contains
    subroutine via(buffer, word)
      use iso_c_binding
      !GCC$ ATTRIBUTES NO_ARG_CHECK :: buffer
      type(*), dimension(*), target :: buffer
      integer, intent(out) :: word
      integer, pointer :: p
      call c_f_pointer(c_loc(buffer), p)
      word = p
    end subroutine
  end subroutine
  complex(wp) function turned(z, flip) bind(c, name='LibTurned')
    complex(c_double), value :: z
    integer(c_int), value :: flip
    turned = flip*z*unit_i
  end function
end module

subroutine outside(a)
  real, intent(inout) :: a(:)
  a = a + size(a)
end subroutine

! What is stored or passed in another way by the two compilers.
module lib_apart
  type figure
    real :: side(5) = 2
  contains
    procedure :: area
  end type
  type small
    integer :: a, b
  end type
  type named
    character(:), allocatable :: name
    integer :: after
  end type
  interface either
    module procedure plain, anything
  end interface
  interface write(formatted)
    module procedure write_small
  end interface
  character(:), allocatable :: title
contains
  subroutine write_small(self, unit, how, list, status, message)
    class(small), intent(in) :: self
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: how
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    write (unit, *, iostat=status) self%a
  end subroutine
  subroutine wide(s)
    character(*, kind=4) :: s
  end subroutine
  real function area(self)
    class(figure), intent(in) :: self
    area = self%side(1)**2
  end function
  type(small) function both(n)
    both = small(n, n)
  end function
  integer function plain(a, b)
    integer :: a, b
    plain = a + b
  end function
  integer function anything(a)
    class(*) :: a
    anything = 0
  end function
  subroutine maybe(n)
    integer, value, optional :: n
  end subroutine
end module
