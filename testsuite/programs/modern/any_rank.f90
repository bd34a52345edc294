! Assumed rank, coarrays on one image, and derived types in namelists.
! flags: -fcoarray=single
module ranks
  implicit none
  type place
    real :: at(2) = 0
    character(3) :: names(2) = '-'
  end type
  type route
    integer :: id = 0
    type(place) :: stops(0:1)
  end type
contains
  subroutine double(x)
    real, intent(inout) :: x(..)
    print *, rank(x), size(x), shape(x), lbound(x), bytes(x) /= 0
    select rank (x)
    rank (0)
      x = 2*x
    rank (2)
      x = x(:, size(x, 2):1:-1)*2
    rank default
      call describe(x)
    end select
  end subroutine
  subroutine describe(x)
    class(*), intent(in) :: x(..)
    print *, 'rank', rank(x)
  end subroutine
  integer function bytes(x)
    type(*), target :: x(..)
    bytes = size(x)
  end function
end module

program any_rank
  use ranks
  implicit none
  integer, parameter :: found = scan(adjustr('ab '), 'b', back=.true.) + verify('aab', 'a')
  real :: scalar[*], grid(0:1, 3)
  real, allocatable :: line(:)[:]
  type(route) :: routes(2)
  integer :: status
  character(60) :: deck(3)
  namelist /plan/ routes, line

  allocate (line(3)[*])
  line = [1, 2, 3]
  scalar[this_image()] = line(2)[num_images()]
  sync all
  call co_sum(scalar, stat=status)
  grid = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  call double(scalar)
  call double(grid(:, 1:3:2))
  critical
    print *, scalar, grid, status, found
  end critical
  call describe(line)

  deck(1) = '&plan routes(1) = 7, 1.5, 2.5, "one", "two", 3.5'
  deck(2) = '  routes(2)%stops(1)%names(2)(2:) = "xy" line(2) = 9'
  deck(3) = '  routes(2)%id = 8 /'
  read (deck, plan)
  write (*, plan)
end program
