! Results of operators and of an array function are distributed. One field is 12,800 bytes.
! expect: shared
! stats: bytes <= 300000
module vec
  implicit none
  type field
    real(8), allocatable :: d(:,:)
    !$oxy SINGLECOPY d(*, SPLIT RING)
  end type
  interface operator(+); module procedure add; end interface
  interface operator(*); module procedure scal; end interface
contains
  pure function add(a, b) result(c)
    type(field), intent(in) :: a, b
    type(field) :: c
    c%d = a%d + b%d
  end function
  pure function scal(s, b) result(c)
    real(8), intent(in) :: s
    type(field), intent(in) :: b
    type(field) :: c
    c%d = s*b%d
  end function
  pure function rhs(u) result(c)
    type(field), intent(in) :: u
    type(field) :: c
    integer :: n, m
    n = size(u%d,1); m = size(u%d,2)
    allocate(c%d(n,m), source=0d0)
    c%d(2:n-1,2:m-1) = lap(u%d) + react(u%d(2:n-1,2:m-1))
  end function
  pure function lap(u)
    real(8), intent(in) :: u(:,:)
    real(8) :: lap(size(u,1)-2, size(u,2)-2)
    integer :: n, m
    n = size(u,1); m = size(u,2)
    lap = u(:n-2,2:m-1) + u(3:,2:m-1) + u(2:n-1,:m-2) + u(2:n-1,3:) - 4*u(2:n-1,2:m-1)
  end function
  elemental real(8) function react(x)
    real(8), intent(in) :: x
    react = x*(1-x)*tanh(x)
  end function
end module
program rk
  use vec
  implicit none
  type(field) :: u, k(2)
  integer :: n, s, steps, i, j
  n = 40; steps = 5
  u%d = reshape([((exp(-0.01d0*((i-n/2)**2+(j-n/3)**2)), i=1,n), j=1,n)], [n,n])
  do s = 1, steps
    k(1) = rhs(u)
    k(2) = rhs(u + 0.1d0*k(1))
    u = u + 0.05d0*(k(1) + k(2))
  end do
  print '(2es20.12)', sum(u%d), norm2(u%d)
end program
