! Derived types: components, constructors, defaults, arrays of them, results, operators, input and output.
module geometry
  implicit none
  type point
    real :: x = 0, y = -1
  end type
  type shape
    character(6) :: name = 'none'
    integer(1) :: sides
    type(point) :: corners(0:2)
    real(8) :: weights(3) = [1, 2, 3]
  end type
  type(point), parameter :: unit = point(1, 1)
  type(shape) :: saved(2)
  type(point) :: path(2) = [point(1, 2), point(y=5)]
  interface operator(+)
    module procedure add
  end interface
  interface point
    module procedure diagonal
  end interface
contains
  type(point) function add(a, b)
    type(point), intent(in) :: a, b
    add = point(a%x + b%x, a%y + b%y)
  end function
  function diagonal(n) result(p)
    integer, intent(in) :: n
    type(point) :: p
    p%x = n
  end function
  subroutine reset(s)
    type(shape), intent(out) :: s
    s%sides = 0
  end subroutine
  subroutine double(list)
    real(8) :: list(3)
    list = 2*list
  end subroutine
end module

program main
  use geometry
  implicit none
  type(shape) :: s, t
  type(point) :: p, row(4)
  character(20) :: line = '7.5 8.5'
  integer :: i
  p = unit + point(3) + path(2)
  p = point(p%y, p%x)
  print *, p, unit%x, path
  s = shape('three', 3, [p, unit, point(0., 2.)])
  t = s
  t%name(6:6) = '!'
  t%corners(1)%y = 9
  t%weights(2:3) = t%weights(1:2)
  call double(t%weights)
  print *, s
  print *, t, lbound(t%corners), len(t%name), sum(t%corners%y)
  call reset(t)
  saved(2)%sides = 4
  saved(1) = saved(2)
  print *, t, saved(1)
  do i = 1, 4
    row(i)%x = i
  end do
  row(2:4) = row(1:3)
  row%y = row(4:1:-1)%x
  read (line, *) row(1)
  associate (last => row(4), weights => s%weights)
    last%x = real(weights(3))
  end associate
  print *, row, maxval(row%x), size(row)
end program
