! Every way of getting storage, many times over. The heap must end as large as it was after the first round.
! The sum is gfortran's, whose own heap grows.
module things
  use iso_c_binding
  implicit none
  type, bind(c) :: heap_state
    integer(c_size_t) :: unused(4), mapped, other(2), in_use, rest(2)
  end type
  interface
    type(heap_state) function mallinfo2() bind(c)
      import
    end function
  end interface
  type bag
    real, allocatable :: v(:)
    character(:), allocatable :: name
  end type
  type, extends(bag) :: sack
    type(bag), allocatable :: inner(:)
    class(*), allocatable :: any
  end type
  interface operator(+)
    module procedure joined
  end interface
contains
  elemental type(bag) function joined(a, b)
    type(bag), intent(in) :: a, b
    joined%v = a%v + b%v
    joined%name = a%name(:1)//b%name(:1)
  end function
  function ramp(n) result(r)
    integer, intent(in) :: n
    real, allocatable :: r(:)
    integer :: i
    r = [(i, i = 1, n)]
  end function
  function doubled(v)
    real, intent(in) :: v(:)
    real :: doubled(size(v))
    doubled = 2*v
  end function
  function handed_on(v)
    real, intent(in) :: v(:)
    real :: handed_on(size(v))
    handed_on = doubled(v) + lbound(v, 1)
  end function
  function made(n) result(thing)
    integer, intent(in) :: n
    class(bag), allocatable :: thing
    type(sack) :: own
    own%v = ramp(n)
    allocate (own%inner(2))
    own%inner(2)%v = own%v
    own%any = n
    thing = own
  end function
  function word(n)
    integer, intent(in) :: n
    character(:), allocatable :: word
    word = repeat('ab', n)
  end function
  subroutine refill(b, n)
    type(bag), intent(out) :: b
    integer, intent(in) :: n
    real :: work(n)
    real, allocatable :: left(:)
    work = 1
    left = work
    b%v = left
    b%name = word(n)
    if (mod(n, 2) == 0) return
    b%name = b%name//word(1)
  end subroutine
  real function round(n) result(total)
    integer, intent(in) :: n
    type(bag) :: a, b, pair(2)
    type(bag), allocatable :: list(:)
    class(bag), allocatable :: c
    real, allocatable :: x(:), y(:)
    real, pointer :: p(:)
    character(:), allocatable :: text
    character(40) :: line
    integer :: i
    call refill(a, n)
    call refill(a, n)
    b = a
    a = a + b + a
    b = b + b
    pair = a
    forall (i = 1:2) pair(i) = pair(3 - i) + b
    pair(2) = pair(1) + pair(2)
    pair = pair + a
    list = [a, b]
    list = [list, pair]
    c = made(n)
    c = made(n + 1)
    total = sum(list(4)%v) + sum(c%v) + len(a%name)
    allocate (x(0))
    do i = 1, 4
      x = [x, ramp(n)]
      y = handed_on(x(::2)) + cshift(x(::2), 1)
      if (sum(ramp(i)) > 5) cycle
      text = word(i)//trim(word(n))
      block
        real, allocatable :: z(:,:)
        z = matmul(spread(x(:9), 1, 9), transpose(spread(y(:9), 1, 9)))
        if (i == 2) exit
      end block
    end do
    call move_alloc(x, y)
    allocate (p(n), source=2.0)
    associate (q => pack(y, y > p(1)))
      write (line, '(2i8)') size(q), len(text)
    end associate
    deallocate (p)
    total = total + len_trim(line) + size(y)
  end function
end module

program steady_memory
  use things
  implicit none
  type(heap_state) :: before, after
  real(8) :: total
  integer :: i
  total = round(200)
  before = mallinfo2()
  do i = 1, 3000
    total = total + round(200 + mod(i, 2))
  end do
  after = mallinfo2()
  print *, total, after%in_use + after%mapped - before%in_use - before%mapped < 40000
end program
