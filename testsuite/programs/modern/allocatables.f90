! Assumed shape, allocatables, and functions that are elemental or give arrays.
module tools
  implicit none
  real(8), allocatable :: field(:, :)
contains
  elemental integer function step(x, by)
    integer, intent(in) :: x, by
    step = x*by + 1
  end function
  elemental subroutine swap(a, b)
    integer, intent(inout) :: a, b
    integer :: t
    t = a; a = b; b = t
  end subroutine
  function outer(a, b) result(m)
    integer, intent(in) :: a(:), b(0:)
    integer :: m(size(a), 0:ubound(b, 1))
    m = spread(a, 2, size(b))*spread(b, 1, size(a))
  end function
  recursive function upto(n) result(v)
    integer, intent(in) :: n
    integer :: v(n)
    if (n > 1) v(:n - 1) = upto(n - 1)
    v(n) = n
  end function
  function evens(a) result(v)
    integer, intent(in) :: a(:)
    integer, allocatable :: v(:)
    v = pack(a, mod(a, 2) == 0)
  end function
  subroutine scale(a, extra)
    integer, intent(inout) :: a(-1:)
    integer, intent(in), optional :: extra(:)
    integer :: work(size(a))
    work = a
    call negate(a, size(a))
    if (present(extra)) a = a + extra
    call report()
  contains
    subroutine report()
      print *, lbound(a), a, work, present(extra)
    end subroutine
  end subroutine
  subroutine negate(a, n)
    integer :: n, a(n)
    a = -a
  end subroutine
  subroutine make(v, n)
    integer, allocatable, intent(out) :: v(:)
    integer, intent(in) :: n
    print *, allocated(v)
    allocate (v(0:n), source=n)
  end subroutine
  subroutine names(s, t)
    character(*), intent(in) :: s(:), t
    print *, len(s), size(s), s, t
  end subroutine
end module

program allocatables
  use tools
  implicit none
  integer, allocatable :: a(:), b(:), m(:, :), one
  character(3), allocatable :: s(:)
  integer :: i, status

  a = upto(6); b = a(5:1:-2); print *, a, b, step(a, a(2)), step(2, b)
  a = [a, evens(a)]; a = a(2:); print *, a, lbound(a)
  call swap(a(:3), b); print *, a, b
  m = outer(a(:2), b); print *, shape(m), m
  call scale(a(::2)); call scale(b, m(1, :)); call scale(m(2, :), [1, 2, 3]); print *, a, m
  call make(b, 2); a = b; print *, lbound(a), a
  call move_alloc(a, b); print *, allocated(a), b
  call scale(b, a)
  allocate (b(3), stat=status); print *, status /= 0
  deallocate (b); allocate (field(0:2, 2), a(4)); a = 3; field = 1.5d0; field(1:, 2) = field(:1, 1) + a(:2)
  print *, field
  one = 4; s = ['one', 'two', 'six']; call names(s(3:1:-2), 'end'); print *, one
  do i = 1, 2
    block
      integer, allocatable :: local(:)
      allocate (local(i), source=i)
      print *, local
    end block
  end do
end program
