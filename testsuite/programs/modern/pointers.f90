! Pointers to data and to procedures, as variables, components, arguments and results.
module lists
  implicit none
  type node
    integer :: value = 0
    type(node), pointer :: next => null()
  end type
  type particle
    real(8) :: x
    integer(2) :: charge
    character(3) :: name
  end type
  type solver
    procedure(unary), pointer, nopass :: f => null()
    procedure(report), pointer :: show => null()
    real, pointer :: grid(:, :) => null()
  end type
  abstract interface
    real function unary(x)
      real, intent(in) :: x
    end function
    subroutine report(self, n)
      import :: solver
      class(solver), intent(in) :: self
      integer, value :: n
    end subroutine
  end interface
  real, pointer :: kept(:) => null()
contains
  subroutine push(head, value)
    type(node), pointer, intent(inout) :: head
    integer, intent(in) :: value
    type(node), pointer :: new
    allocate (new, source=node(value, head))
    head => new
  end subroutine
  function last(head) result(p)
    type(node), pointer, intent(in) :: head
    type(node), pointer :: p
    p => head
    do while (associated(p%next))
      p => p%next
    end do
  end function
  function diagonal(a) result(d)
    real, target, contiguous :: a(:, :)
    real, pointer :: d(:), flat(:)
    flat(1:size(a)) => a
    d => flat(::size(a, 1) + 1)
  end function
  subroutine keep(a)
    real, pointer, intent(in) :: a(:)
    kept => a
  end subroutine
  subroutine double(a, n)
    integer, intent(in) :: n
    real, intent(inout), optional :: a(n)
    if (present(a)) a = 2*a
  end subroutine
  real function half(x)
    real, intent(in) :: x
    half = x/2
  end function
  real function square(x)
    real, intent(in) :: x
    square = x*x
  end function
  real function twice(f, x)
    procedure(unary), optional :: f
    real, intent(in) :: x
    twice = x
    if (present(f)) twice = f(f(x))
  end function
  real function weighed(n, x)
    integer, value :: n
    real(8), value :: x
    weighed = n*x
  end function
  real function applied(f)
    procedure(weighed) :: f
    applied = f(3, 0.5d0)
  end function
  function choose(n) result(f)
    integer, intent(in) :: n
    procedure(unary), pointer :: f
    f => half
    if (n == 2) f => square
  end function
  subroutine show(self, n)
    class(solver), intent(in) :: self
    integer, value :: n
    print *, n, shape(self%grid), self%f(3.0)
  end subroutine
end module

program pointers
  use lists
  implicit none
  type(node), pointer :: head => null(), p
  type(node) :: copy
  type(particle), target :: ps(3)
  type(solver) :: s
  real, target :: a(0:3, 4), scalar
  real, pointer :: v(:), w(:), m(:, :), x
  integer(2), pointer :: charges(:)
  character(:), pointer :: word, names(:)
  procedure(unary), pointer :: f
  procedure(weighed), pointer :: g
  integer :: i

  do i = 1, 4
    call push(head, i*i)
  end do
  p => last(head)
  print *, head%next%value, p%value, associated(p, head%next%next%next), associated(p%next)
  copy = head
  copy = copy%next
  print *, copy%value, copy%next%value
  do while (associated(head))
    p => head%next
    deallocate (head)
    head => p
  end do

  a = reshape([(real(i), i = 1, 16)], [4, 4])
  m => a
  v => a(1, :)
  w(-1:) => a(:, 2)
  print *, lbound(m), lbound(v), lbound(w), associated(v, a(1, :)), associated(v, a(1, 1:3))
  v = w + v(4:1:-1)
  x => a(0, 1)
  a(:, 1) = a(:, 1)*2 + x
  print *, a(:, 1), v, diagonal(a)
  call keep(a(3:0:-2, 4))
  call double(kept, 2)
  nullify (w)
  call double(w, 4)
  allocate (v(2), source=a(1, 2:3))
  print *, a(:, 4), v, associated(w)
  deallocate (v)
  x => scalar
  x = 7
  print *, scalar

  ps = [particle(1, 2, 'one'), particle(3, 4, 'two'), particle(5, 6, 'six')]
  charges => ps(3:1:-1)%charge
  charges = charges + [1_2, 2_2, 3_2]
  names => ps%name
  word => ps(2)%name(2:)
  word = 'ea'
  print *, ps%charge, names, len(names), len(word)

  f => choose(2)
  s = solver(half, show, a(1:2, :))
  print *, f(3.0), twice(f, 3.0), twice(s%f, 3.0), twice(x=3.0), associated(f, square), associated(f, s%f)
  s%f => f
  call s%show(5)
  nullify (f)
  g => weighed
  print *, associated(f), applied(weighed), applied(g)
end program
