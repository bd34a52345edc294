! The warming plate again, with a size that is read at run time.
module plates
  implicit none
  type plate
    real(8), allocatable :: t(:,:), new(:,:)
    !$oxy SINGLECOPY t(*, SPLIT RING), new(*, SPLIT RING)
  contains
    procedure :: warm
  end type
contains
  subroutine warm(self, change)
    class(plate), intent(inout) :: self
    real(8), intent(out) :: change
    integer :: n
    n = size(self%t, 1)
    associate (t => self%t, new => self%new)
      new(2:n-1, 2:n-1) = (t(1:n-2, 2:n-1) + t(3:n, 2:n-1) + t(2:n-1, 1:n-2) + t(2:n-1, 3:n))/4
      change = maxval(abs(new(2:n-1, 2:n-1) - t(2:n-1, 2:n-1)))
      t(2:n-1, 2:n-1) = new(2:n-1, 2:n-1)
    end associate
  end subroutine
end module

program main
  use plates
  implicit none
  type(plate) :: p
  real(8) :: change
  integer :: n, steps, k
  read *, n, steps
  allocate (p%t(n,n), p%new(n,n), source=0d0)
  p%t(1,:) = 100
  do k = 1, steps
    call p%warm(change)
  end do
  print '(a, f14.6)', 'last change', change
  print '(a, f12.6)', 'near the edge', p%t(3, n/2)
end program
