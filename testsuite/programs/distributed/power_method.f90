! A function result is made anew for each call, and its loop keeps its schedule.
! expect: shared
! stats: symbol_handler_runs <= 3
module csr_m
  implicit none
  type csr
    integer :: n
    integer, allocatable :: ptr(:), col(:)
    real(8), allocatable :: val(:)
  contains
    procedure :: times
  end type
contains
  function times(a, x) result(y)
    class(csr), intent(in) :: a
    real(8), intent(in) :: x(:)
    real(8) :: y(a%n)
    integer :: i
    !$oxy LOOP SPLIT RING
    do i = 1, a%n
      associate (lo => a%ptr(i), hi => a%ptr(i+1)-1)
        y(i) = dot_product(a%val(lo:hi), x(a%col(lo:hi)))
      end associate
    end do
  end function
end module
program power
  use csr_m
  implicit none
  type(csr) :: a
  real(8), allocatable :: x(:), y(:)
  !$oxy MULTICOPY x(SPLIT RING), y(SPLIT RING)
  integer :: n, steps, i, k, s
  real(8) :: lam
  n = 500; steps = 6
  a%n = n
  allocate(a%ptr(n+1), a%col(9*n), a%val(9*n))
  do i = 1, n
    a%ptr(i) = 9*i-8
    do k = 0, 8
      a%col(9*i-8+k) = modulo(i + (k-4)**3, n) + 1
      a%val(9*i-8+k) = 1d0/(1+mod(i+k,4))
    end do
  end do
  a%ptr(n+1) = 9*n+1
  x = [(1d0, i=1,n)]
  do s = 1, steps
    y = a%times(x)
    lam = maxval(abs(y))
    x = y/lam
  end do
  print '(2es20.12)', lam, sum(x)
end program
