! The vibration of a square drum, by the leapfrog scheme.
!
! Input, all optional:  n steps
! where n is the number of inner points along a side.
!
! Three pointers hold the last, the present and the next state, and
! take turns. A distribution stays with its storage, so the turns move
! no data. The array statements need no directive: they follow `now`.
!
! The drum starts in one of its modes, whose amplitude after any number
! of steps is known. That checks the answer.
module membrane
  use iso_fortran_env, only: real64
  implicit none
  real(real64), parameter :: pi = 4*atan(1.0_real64)
  real(real64), parameter :: courant = 0.25_real64    ! (c dt / dx)**2
  real(real64), pointer, contiguous :: last(:,:), now(:,:), next(:,:)
  !$oxy SINGLECOPY last(*, SPLIT RING), now(*, SPLIT RING), next(*, SPLIT RING)
contains
  subroutine strike(n, omega)
    integer, intent(in) :: n
    real(real64), intent(in) :: omega
    real(real64) :: wave(n)
    integer :: i, j
    allocate (last(0:n+1, 0:n+1), now(0:n+1, 0:n+1), next(0:n+1, 0:n+1), source=0.0_real64)
    wave = [(sin(3*pi*i/(n + 1)), i = 1, n)]
    do concurrent (j = 1:n, i = 1:n)
      now(i,j) = wave(i)*wave(j)
    end do
    last = cos(omega)*now
  end subroutine

  subroutine step(n)
    integer, intent(in) :: n
    real(real64), pointer, contiguous :: spare(:,:)
    call leap(next(1:n, 1:n), now, last(1:n, 1:n))
    spare => last
    last => now
    now => next
    next => spare
  end subroutine

  pure subroutine leap(new, u, old)
    real(real64), intent(out) :: new(:,:)
    real(real64), intent(in) :: u(0:,0:), old(:,:)
    associate (m => size(new, 1), n => size(new, 2))
      new = (2 - 4*courant)*u(1:m, 1:n) - old &
          + courant*(u(0:m-1, 1:n) + u(2:m+1, 1:n) + u(1:m, 0:n-1) + u(1:m, 2:n+1))
    end associate
  end subroutine
end module

program drum
  use membrane
  implicit none
  integer :: n = 1000, steps = 1500, k, status
  real(real64) :: omega, first, amplitude
  character(81) :: line = ''

  ! The slash ends the list, so missing values keep their defaults.
  read (*, '(a)', iostat=status) line(1:80)
  line(81:81) = '/'
  read (line, *, iostat=status) n, steps
  if (status /= 0 .or. n < 4 .or. n > 10000 .or. steps < 0) then
    print '(a)', 'drum: expected n from 4 to 10000, then a number of steps'
    stop 1
  end if

  omega = acos(1 - 4*courant*sin(1.5_real64*pi/(n + 1))**2)
  call strike(n, omega)
  first = maxval(abs(now))
  do k = 1, steps
    call step(n)
  end do
  amplitude = maxval(abs(now))/first

  print '(a, i6, a, i7, a)', 'drum:', n, ' points a side,', steps, ' steps'
  print '(a, f10.6)', 'amplitude', amplitude
  if (abs(amplitude - abs(cos(steps*omega))) > 1e-7_real64) error stop 'check failed'
  print '(a)', 'check passed'
end program
