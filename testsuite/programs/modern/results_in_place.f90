! A function fills the variable that it is assigned to, unless it might read that too.
! flags: -O0
! flags: -O2
module turning
  integer :: shared(100)
contains
  pure function turned(x)
    integer, intent(in) :: x(:)
    integer :: turned(0:size(x) - 1), i
    do i = 0, size(x) - 1
      turned(i) = x(size(x) - i) + shared(100 - i)
    end do
  end function
  function twice(x)
    integer, intent(in) :: x(:)
    integer :: twice(size(x))
    twice = turned(x)
    twice = turned(twice)
  end function
  subroutine show(x)
    integer, intent(in) :: x(:)
    integer :: i
    print *, size(x), sum(x*[(i, i = 1, size(x))])
  end subroutine
  ! A last extent of 1 is kept where the shape is passed on.
  subroutine column(x, one)
    integer, intent(out), target :: x(0:99, 1), one(3:3)
    integer, pointer :: p(:, :)
    x(:, 1) = twice(shared)
    one = 4
    call show(one)
    p => x
    print *, lbound(p), ubound(p)
  end subroutine
  subroutine hosting
    integer :: a(100), i
    a = [(i, i = 1, 100)]
    a = backwards(100)
    call show(a)
  contains
    function backwards(n)
      integer :: n, backwards(n), k
      do k = 1, n
        backwards(k) = a(n + 1 - k)
      end do
    end function
  end subroutine
end module

program results_in_place
  use turning
  integer :: a(100), table(3, 100), i
  integer, allocatable :: b(:)
  shared = [(mod(i*i, 7), i = 1, 100)]
  a = turned(shared); call show(a)
  a = turned(a); call show(a)
  associate (other => a)
    a = turned(other)
  end associate
  call show(a)
  table = 0
  table(2, 100:1:-1) = twice(a); call show(pack(table, .true.))
  forall (i = 2:3, table(i - 1, 1) == 0) table(i, :) = turned(a)
  call show(pack(table, .true.))
  table = 0
  forall (i = 2:3, table(i - 1, 1) == 0) table(i, :) = turned(a)
  where (a > 50) table(1, :) = turned(a)
  call show(pack(table, .true.))
  b = turned(a(:70)); print *, lbound(b); call show(b)
  b = turned(b(2:)); call show(b)
  b = turned(b); call show(b)
  deallocate (b); allocate (b(5:104))
  b = twice(a); print *, lbound(b); call show(b)
  ! gfortran 12 fills `shared` in place, wrongly, unless the call is in parentheses.
  shared = turned(a); call show(shared)
  call column(a, table); call show(a)
  call hosting
end program
