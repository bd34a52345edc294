! A local array that is filled to its bounds is scratch space, whichever element is then read.
! expect: shared
! stats: symbol_handler_runs <= 0
program full_scratch
  implicit none
  real, allocatable :: x(:), gap(:)
  !$oxy SINGLECOPY x(SPLIT RING), gap(SPLIT RING)
  real :: marks(7) = [3., 9., 14., 22., 31., 40., 47.]
  integer :: i
  x = [(mod(7*i, 50), i = 1, 60)]
  allocate (gap, mold=x)
  !$oxy LOOP SPLIT RING
  do i = 1, size(x)
    gap(i) = nearest_mark(x(i), marks)
  end do
  print '(20f4.0)', gap
contains
  pure real function nearest_mark(at, marks)
    real, intent(in) :: at, marks(:)
    real :: distance(size(marks))
    distance = marks - at
    nearest_mark = distance(minloc(abs(distance), dim=1))
  end function
end program
