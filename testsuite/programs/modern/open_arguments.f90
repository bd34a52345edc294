! Dummies whose rank, type or presence is open, and arrays in the places that need contiguous storage.
module shapes
  implicit none
  type part
    integer :: id = 0
  contains
    procedure :: padded, width
  end type
  type, extends(part) :: heavy
    real(8) :: mass = 0
  end type
contains
  function padded(self) result(row)
    class(part), intent(in) :: self
    integer :: row(self%width() + margin(1))
    row = self%id
  end function
  pure integer function width(self)
    class(part), intent(in) :: self
    width = self%id
  end function
  pure integer function margin(n)
    integer, intent(in) :: n
    margin = n
  end function
  subroutine renumber(parts, n)
    integer, intent(in) :: n
    class(part), intent(inout) :: parts(0:n - 1)
    integer :: i
    do i = 0, n - 1
      parts(i)%id = 10*parts(i)%id + i
    end do
    select type (parts)
    type is (heavy)
      print *, lbound(parts), parts%mass
    end select
  end subroutine
  integer function second(parts)
    class(part), intent(in) :: parts(*)
    second = parts(2)%id
  end function
  subroutine grow(x)
    real, allocatable, intent(inout) :: x(..)
    print *, rank(x), allocated(x)
    select rank (x)
    rank (0)
      allocate (x, source=1.5)
    rank (1)
      deallocate (x)
      allocate (x(2), source=9.0)
    rank (2)
      allocate (x(0:1, 3), source=2.0)
    end select
  end subroutine
  subroutine retype(x)
    class(*), allocatable, intent(out) :: x(..)
    select rank (x)
    rank (1)
      allocate (x(2), source=heavy(3, 4d0))
    end select
  end subroutine
  subroutine aim(p, at)
    integer, pointer :: p(..)
    integer, target :: at(:)
    select rank (p)
    rank (1)
      p(5:) => at(::2)
    end select
  end subroutine
  elemental integer function either(x, default)
    integer, intent(in), optional :: x
    integer, intent(in) :: default
    either = default
    if (present(x)) either = x
  end function
  subroutine choose(x)
    integer, intent(in), optional :: x(:)
    print *, either(x, [1, 2, 3])
  end subroutine
  elemental function joined(a, b) result(both)
    character(*), intent(in) :: a, b
    character(len(a) + len(b)) :: both
    both = b//a
  end function
  subroutine exchange(values, lines)
    integer :: values(0:)
    character(*) :: lines(:)
    namelist /group/ values
    write (lines(::2), '(a)') '&group', 'values(1)=77 /'
    read (lines(::2), nml=group)
  end subroutine
  function at(values, i) result(p)
    integer, target :: values(:)
    integer, intent(in) :: i
    integer, pointer :: p
    p => values(i)
  end function
end module

program open_arguments
  use shapes
  implicit none
  class(part), allocatable :: parts(:), picked(:)
  class(*), allocatable :: anything(:)
  type(heavy) :: plain(4) = [heavy(1, 1d0), heavy(2, 2d0), heavy(3, 3d0), heavy(4, 4d0)]
  real, allocatable :: scalar, row(:), table(:, :)
  integer, target :: numbers(5) = [1, 2, 3, 4, 5]
  integer, pointer :: p(:), counter
  character(16) :: lines(3) = '-'
  character(3) :: form(4) = ['(i3', '???', ',a)', '???']

  parts = plain
  call renumber(parts(::2), 2)
  call renumber(parts(3:), 2)
  call renumber(plain(4:1:-1), 3)
  picked = parts([4, 1])
  print *, parts%id, plain%id, second(parts(2:)), picked%id, same_type_as(picked, plain), is_contiguous(parts)
  parts(1)%id = 2
  print *, parts(1)%padded()
  row = [1.0]
  call grow(scalar)
  call grow(row)
  call grow(table)
  print *, scalar, row, lbound(table), sum(table)
  call retype(anything)
  select type (anything)
  type is (heavy)
    print *, anything
  end select
  call aim(p, numbers)
  print *, lbound(p), p
  call choose()
  call choose(numbers(5:1:-2))
  print *, joined(['ab', 'cd'], '+')
  call exchange(numbers(::2), lines)
  at(numbers, 2) = -2
  call mvbits(3, 0, 2, numbers(4:5), [4, 8])
  print *, numbers, lines
  allocate (counter)
  do counter = 1, 2
    print form(::2), counter, '!'
  end do
  print *, counter
  stop 0, quiet=.true.
end program
