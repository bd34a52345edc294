! Initial targets, DATA and COMMON for derived types and pointers, and constants that take work.
module depot
  implicit none
  abstract interface
    integer function rule(n)
      integer, intent(in) :: n
    end function
  end interface
  integer, target :: stock(5) = [10, 20, 30, 40, 50]
  integer, target :: early = 0, late = 100
  integer, pointer :: shelf => stock(2)
  procedure(rule), pointer :: current => double
  type crate
    integer :: weight = 7
    integer, pointer :: slot => stock(5)
    procedure(rule), pointer, nopass :: price => triple
  end type
  type(crate) :: spare
contains
  integer function double(n)
    integer, intent(in) :: n
    double = 2*n
  end function
  integer function triple(n)
    integer, intent(in) :: n
    triple = 3*n
  end function
  subroutine swap_rule
    current => triple
    shelf => stock(1)
  end subroutine
end module

program initial_targets
  use depot
  implicit none
  type point
    sequence
    integer :: x, y
    character(2) :: tag
  end type
  type tuned
    integer :: level, gain(3)
  end type
  integer :: k
  type(point), parameter :: grid(2, 2) = reshape([(point(k, -k, 'g'), k = 1, 4)], [2, 2])
  type(point) :: row(3) = [(point(k, k*k, 'r'), k = 1, 3)], listed(3), shared
  type(tuned) :: knob
  type(crate) :: own
  type(crate), allocatable :: made(:)
  real, target :: level = 1.5
  real, pointer :: gauge, unset, line(:)
  data gauge, unset /level, null()/, knob%level, (knob%gain(k), k = 1, 3) /4, -1, 8, 9/
  data listed(1:2) /2*point(5, 6, 'ab')/, listed(3)%tag, listed(3)%x, listed(3)%y /'z', 1, 2/
  common /yard/ shared, line
  real(8), parameter :: special(*) = [erf(0.5d0), gamma(4.5d0), bessel_j1(2d0), asinh(1d0), sind(30d0), &
                                      scale(3d0, 4), fraction(10d0), spacing(1d0), nearest(1d0, -1d0)]
  complex, parameter :: turn = exp((0.0, 1.0)), root = sqrt((-4.0, 0.0)), raised = (1.0, 2.0)**(0.5, 0.5)
  real, parameter :: one = transfer(int(z'3f800000'), 1.0)
  integer(2), parameter :: halves(2) = transfer(65538, 0_2, 2)
  logical, parameter :: is_little = ichar(transfer(1, 'a')) == 1
  integer, parameter :: last(1) = maxloc(['aa', 'db', 'ca'])
  procedure(real), pointer :: f
  intrinsic cos

  print *, shelf, current(4), spare%slot, spare%price(2), own%weight, own%slot
  call swap_rule
  allocate (made(2))
  print *, shelf, current(4), made(2)%slot, made(1)%price(5), visits(), visits()
  print *, grid(1, 2), row(3), listed
  print *, gauge, associated(unset), knob
  shared = point(1, 2, 'sh')
  allocate (line(3), source=2.5)
  call inspect
  print '(9es12.4)', special
  print '(7f9.4)', turn, root, raised, one
  f => cos
  print *, halves, is_little, last, f(0.0)
contains
  integer function visits()
    integer, pointer :: count => early
    count = count + 1
    visits = count
    count => late
  end function
end program

subroutine inspect
  type point
    sequence
    integer :: x, y
    character(2) :: tag
  end type
  type(point) :: shared
  real, pointer :: line(:)
  common /yard/ shared, line
  print *, shared, line
end subroutine
