! Rare forms, and those whose answer the standard leaves open.
program corners
  implicit none
  type single
    real :: x
  end type
  type handle
    integer :: number
  end type
  type bag
    integer, allocatable :: items(:)
  end type
  type(bag) :: holder
  integer(8), allocatable :: unset(:)
  type(single) :: records(4)
  character(3) :: lines(2) = 'old'
  integer :: status
  integer, parameter :: long_ = 8
  character(*), parameter :: names(2, 1) = reshape(['ab', 'cd'], shape(names))
  procedure(real), pointer :: step
  integer :: table(5, 3), twice(2), behind = -4, beyond = 63
  real, parameter :: length = norm2([1.0, 2.0, 3.0, 4.0, 5.0])
  data twice /1, 2/
  data twice(2) /3/

  print *, ibset(8, behind), ibclr(-1, behind), btest(-2, behind), maskl(beyond), maskr(beyond), maskl(beyond - 63)
  print *, length, acosh(1.5), gamma(4.1), twice, transfer('a', 1)
  print *, findloc([1, 2], 1.3), findloc(twice, 1.3)
  print *, is_contiguous(table(1:2, 1:2:2)), is_contiguous(table(:, 2:3)), is_contiguous(records%x)
write (lines(2:1), '(i3)', iostat=status) 7
  print *, status, lines, handle_of(3)
  step => abs
  print *, step(-2.0), names, 1_long_, stars([1.0, 2.0]), dashes(doubled)
  holder = bag(unset)
  print *, allocated(holder%items)
contains
  pure integer function doubled(n)
    integer, intent(in) :: n
    doubled = 2*n
  end function
  function dashes(width)
    interface
      pure integer function width(n)
        integer, intent(in) :: n
      end function
    end interface
    character(width(2)) :: dashes
    dashes = repeat('-', 9)
  end function
  function stars(x)
    real, intent(in) :: x(:)
    real :: work(0:size(x))
    character(size(work)) :: stars
    stars = repeat('*', 9)
  end function
  type(handle) function handle_of(n)
    integer, value :: n
    handle_of%number = 2*n
  end function
end program
