! A tracer that drifts and spreads on a periodic square.
!
! Input, all optional:  n steps
! where n is the number of cells along a side.
!
! The directive stands in the type, so it holds for every object.
! CSHIFT becomes an exchange of halos, and MOVE_ALLOC hands the
! distribution on with the storage.
!
! A step moves the cloud's centre by a known distance, and loses
! nothing. That checks the answer.
module clouds
  use iso_fortran_env, only: real64
  implicit none
  private
  real(real64), parameter, public :: pi = 4*atan(1.0_real64)
  ! The shares of a cell that go to its neighbours in one step.
  real(real64), parameter, public :: east = 0.3_real64, west = 0.1_real64, sideways = 0.15_real64

  type, public :: cloud
    real(real64), allocatable :: density(:,:), spare(:,:)
    !$oxy SINGLECOPY density(*, SPLIT RING), spare(*, SPLIT RING)
  contains
    procedure :: release, drift, profile
  end type
contains
  subroutine release(self, n)
    class(cloud), intent(out) :: self
    integer, intent(in) :: n
    integer :: i, j
    allocate (self%density(n,n), self%spare(n,n))
    forall (i = 1:n, j = 1:n) self%density(i,j) = (1 + cos(2*pi*i/n))*(1 + cos(2*pi*j/n))
  end subroutine

  subroutine drift(self)
    class(cloud), intent(inout) :: self
    real(real64), allocatable :: held(:,:)
    self%spare(:,:) = (1 - east - west - 2*sideways)*self%density &
        + east*cshift(self%density, -1, 2) + west*cshift(self%density, 1, 2) &
        + sideways*(cshift(self%density, -1, 1) + cshift(self%density, 1, 1))
    call move_alloc(self%density, held)
    call move_alloc(self%spare, self%density)
    call move_alloc(held, self%spare)
  end subroutine

  ! The mean density of each column.
  function profile(self)
    class(cloud), intent(in) :: self
    real(real64), allocatable :: profile(:)
    profile = sum(self%density, dim=1)/size(self%density, 1)
  end function
end module

program tracer
  use iso_fortran_env, only: real64
  use clouds
  implicit none
  integer :: n = 1000, steps = 1500, j, k, status
  type(cloud) :: smoke
  real(real64), allocatable :: mean(:), exact(:)
  complex(real64) :: turn, gain
  character(81) :: line = ''

  ! The slash ends the list, so missing values keep their defaults.
  read (*, '(a)', iostat=status) line(1:80)
  line(81:81) = '/'
  read (line, *, iostat=status) n, steps
  if (status /= 0 .or. n < 4 .or. n > 10000 .or. steps < 0) then
    print '(a)', 'tracer: expected n from 4 to 10000, then a number of steps'
    stop 1
  end if

  call smoke%release(n)
  do k = 1, steps
    call smoke%drift()
  end do
  mean = smoke%profile()

  turn = exp(cmplx(0, 2*pi/n, real64))
  gain = (1 - east - west + east/turn + west*turn)**steps
  exact = [(1 + real(gain*turn**j), j = 1, n)]
  print '(a, i6, a, i7, a)', 'tracer:', n, ' cells a side,', steps, ' steps'
  print '(a, f10.6)', 'greatest density', maxval(smoke%density)
  if (any(abs(mean - exact) > 1e-9_real64)) error stop 'check failed'
  print '(a)', 'check passed'
end program
