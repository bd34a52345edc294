! A cluster of stars under their own gravity, by direct summation.
!
! Input, all optional:  n steps
! where n is the number of stars.
!
! The stars are one array of a derived type. Every PE reads all of them
! in each step and moves only its own, which is what MULTICOPY is for.
!
! Gravity keeps the total momentum. That checks the answer.
module gravity
  use iso_fortran_env, only: real64
  implicit none
  real(real64), parameter :: dt = 1e-3_real64, softening = 1e-2_real64
  type star
    real(real64) :: place(3), speed(3), mass
  end type
contains
  pure function pull(place, cluster)
    real(real64), intent(in) :: place(3)
    type(star), intent(in) :: cluster(:)
    real(real64) :: pull(3), gap(3), square
    integer :: j
    pull = 0
    do j = 1, size(cluster)
      gap = cluster(j)%place - place
      square = sum(gap**2) + softening
      pull = pull + cluster(j)%mass/(square*sqrt(square))*gap
    end do
  end function

  subroutine advance(cluster)
    type(star), intent(inout) :: cluster(:)
    real(real64) :: kick(3, size(cluster))
    !$oxy SINGLECOPY kick(*, SPLIT RING)
    integer :: i
    !$oxy LOOP SPLIT RING
    do i = 1, size(cluster)
      kick(:,i) = dt*pull(cluster(i)%place, cluster)
    end do
    !$oxy LOOP SPLIT RING
    do i = 1, size(cluster)
      cluster(i)%speed = cluster(i)%speed + kick(:,i)
      cluster(i)%place = cluster(i)%place + dt*cluster(i)%speed
    end do
  end subroutine

  function momentum(cluster)
    type(star), intent(in) :: cluster(:)
    real(real64) :: momentum(3)
    integer :: axis
    momentum = [(sum(cluster%mass*cluster%speed(axis)), axis = 1, 3)]
  end function
end module

program stars
  use gravity
  implicit none
  integer :: n = 4000, steps = 30, i, status
  type(star), allocatable :: cluster(:)
  !$oxy MULTICOPY cluster(SPLIT RING)
  real(real64) :: before(3), place(3)
  character(81) :: line = ''

  ! The slash ends the list, so missing values keep their defaults.
  read (*, '(a)', iostat=status) line(1:80)
  line(81:81) = '/'
  read (line, *, iostat=status) n, steps
  if (status /= 0 .or. n < 2 .or. n > 1000000 .or. steps < 0) then
    print '(a)', 'stars: expected n from 2 to 1000000, then a number of steps'
    stop 1
  end if

  ! Multiples of irrational numbers fill a cube evenly. It spins about one axis.
  allocate (cluster(n))
  do i = 1, n
    place = modulo(i*sqrt([2.0_real64, 3.0_real64, 5.0_real64]), 1.0_real64) - 0.5_real64
    cluster(i) = star(place, [-place(2), place(1), 0.0_real64], (1 + modulo(i, 3))/(2.0_real64*n))
  end do

  before = momentum(cluster)
  do i = 1, steps
    call advance(cluster)
  end do

  print '(a, i8, a, i6, a)', 'stars:', n, ' stars,', steps, ' steps'
  print '(a, 3f10.6)', 'the first is at', cluster(1)%place
  if (any(abs(momentum(cluster) - before) > 1e-12_real64)) error stop 'check failed'
  print '(a)', 'check passed'
end program
