! Host association, BLOCK and ASSOCIATE.
module solvers
  implicit none
contains
  real function integral(f, n)
    interface
      real function f(x)
        real, intent(in) :: x
      end function
    end interface
    integer, intent(in) :: n
    integer :: i
    integral = 0
    do i = 1, n
      call add((i - 0.5)/n)
    end do
  contains
    subroutine add(x)
      real, intent(in) :: x
      integral = integral + f(x)/n
    end subroutine
  end function

  recursive subroutine fill(a, n, label)
    integer :: n
    real :: a(0:n, 2), work(n)
    character(*) :: label
    integer :: depth
    depth = n
    n = n - 1
    if (n > 0) call fill(a, n, label(2:))
    call outer
  contains
    subroutine outer
      work(depth) = depth
      call inner
    end subroutine
    subroutine inner
      a(depth, 2) = work(depth)
      print *, depth, ubound(a, 1), size(work), label, len(label)
    end subroutine
  end subroutine

  real function area(power)
    integer, intent(in) :: power
    integer :: own
    own = power
    area = integral(curve, 8)
  contains
    real function curve(x)
      real, intent(in) :: x
      curve = x**own
    end function
  end function
end module

program main
  use solvers
  real :: grid(0:3, 2), slope
  character(6) :: word = 'abcdef'
  integer, parameter :: odd(2) = [(2*m - 1, m = 1, 2)]
  square(x) = x*x + slope
  data grid /8*0./
  slope = 3
  n = 3
  call fill(grid, n, word)
  print *, grid, n
  print *, integral(line, 4), area(2)
  call count
  print *, n
  do k = 1, 2
    block
      integer :: n, visits = 0
      real :: scratch(k + 1)
      n = 7*k
      visits = visits + 1
      scratch(k + 1) = n
      print *, size(scratch), scratch(k + 1), visits
    end block
  end do
  i = 1
  named: associate (cell => grid(i, 1), old => slope + 1, all => grid, tail => word(i + 1:), both => word//'!')
    i = 2
    slope = 0
    cell = old
    all(3, 1) = 9
    tail = 'xy'
    print *, both, len(tail)
    if (i == 2) exit named
    cell = -1
  end associate named
  print *, grid, word, n
contains
  real function line(x)
    real, intent(in) :: x
    line = square(x)
  end function
  subroutine count
    integer :: slope
    m = 1
    call overwrite
    slope = 39 + odd(m)
    n = n + slope
  end subroutine
  subroutine overwrite
    m = 2
  end subroutine
end program
