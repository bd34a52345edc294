! Values that own storage are cloned, moved and dropped, where the source and the target hold each other or are aimed at.
! The output is flang's, since gfortran 12 cannot copy a recursive type.
module owned
  implicit none
  type tree
    character(3) :: tag = 'new'
    character(2), allocatable :: code
    logical, allocatable :: seen(:)
    type(tree), allocatable :: next
  end type
  type shape
    real(10) :: weight = 1
    integer, allocatable :: sides(:)
  end type
  type, extends(shape) :: solid
    character(:), allocatable :: names(:)
  end type
  type box
    class(shape), allocatable :: one, many(:)
    type(shape) :: pair(2)
  end type
  type counted
    integer, allocatable :: id
  contains
    final :: say
  end type
  type keeper
    type(counted), allocatable :: kept
  end type
  type(tree), allocatable :: forest(:)
  type(box) :: store
contains
  subroutine say(c)
    type(counted), intent(inout) :: c
    if (allocated(c%id)) print '(*(g0, :, 1x))', 'final', c%id
  end subroutine
  recursive function chain(n) result(t)
    integer, intent(in) :: n
    type(tree) :: t
    write (t%tag, '(i3)') n
    t%code = 'c'//achar(48 + n)
    t%seen = [n > 1, n > 2]
    if (n == 1) return
    allocate (t%next, source=chain(n - 1))
  end function
  function polygon(n) result(s)
    integer, intent(in) :: n
    type(shape) :: s
    allocate (s%sides(0:n), source=n)
    s%weight = s%weight/n
  end function
  function label(n) result(text)
    integer, intent(in) :: n
    character(:), allocatable :: text
    text = 'x'
    call lengthen(text, n)
  end function
  subroutine lengthen(text, n)
    character(:), allocatable :: text
    integer, intent(in) :: n
    text = repeat(text, n)
  end subroutine
  subroutine twice(text)
    character(:), allocatable :: text
    call lengthen(text, 2)
  end subroutine
  subroutine widen(names, longest)
    character(:), allocatable :: names(:)
    character(:), allocatable, intent(out) :: longest
    names = names//'+'
    longest = last(names(::2))
  end subroutine
  function last(names)
    character(*), intent(in) :: names(0:)
    character(len(names)) :: last
    last = names(ubound(names, 1))
  end function
  subroutine texts()
    type(solid), allocatable :: s
    character(:), allocatable :: word
    allocate (s)
    s%names = ['ab', 'cd', 'ef', 'gh']
    word = 'old'
    call widen(s%names, word)
    call twice(word)
    print '(*(g0, :, 1x))', s%names, word, last(['x', 'y'])
  end subroutine
  subroutine nested()
    type(tree) :: a, b
    type(tree), allocatable :: head, rest
    a = chain(4)
    b = a
    b%next%seen(1) = .false.
    a = b%next
    print '(*(g0, :, 1x))', a%tag, a%code, a%seen, a%next%next%code, b%next%next%seen
    head = b
    call move_alloc(head%next, rest)
    call move_alloc(rest, head)
    print '(*(g0, :, 1x))', head%tag, allocated(rest), head%next%code
    forest = [a, b, head]
    forest(1:2) = forest(2:3)
    forest = forest(2:)
    print '(*(g0, :, 1x))', forest%tag, forest(2)%next%code
  end subroutine
  subroutine aimed()
    type(shape), allocatable, target :: list(:), other(:)
    type(shape), target :: one
    type(shape), pointer :: p
    integer, pointer :: q(:)
    integer :: i
    if (size(forest) > 0) then
      one = polygon(3)
      q => one%sides
    end if
    allocate (list(0:1))
    p => list(1)
    other = [polygon(2), polygon(5)]
    list = other
    print '(*(g0, :, 1x))', lbound(list), p%sides, q
    do i = 1, 3
      block
        type(shape) :: local
        integer, allocatable :: v(:)
        print '(*(g0, :, 1x))', allocated(local%sides), allocated(v)
        local = polygon(i)
        v = local%sides
        if (i == 2) cycle
        p = local
      end block
    end do
    print '(*(g0, :, 1x))', list(1)%sides, int(6.5*list(1)%weight)
  end subroutine
  subroutine varying()
    type(box) :: b
    class(shape), allocatable :: s, t
    allocate (solid :: s)
    select type (s)
    type is (solid)
      s%names = [label(2), 'yy']
    end select
    s%sides = [1, 2]
    call move_alloc(s, t)
    allocate (b%one, source=t)
    allocate (b%many(2), source=t)
    b%pair(2) = polygon(1)
    store = b
    t%sides = 0
    b%many(2)%sides = 9
    select type (last => store%many(2))
    type is (solid)
      print '(*(g0, :, 1x))', last%names, last%sides, store%pair(2)%sides, allocated(s)
    end select
  end subroutine
  subroutine finalised()
    type(keeper) :: k
    type(keeper), allocatable :: more
    allocate (k%kept, more)
    allocate (more%kept)
    k%kept%id = 1
    more%kept%id = 2
    deallocate (more)
    print '(*(g0, :, 1x))', 'leaving'
  end subroutine
end module

program owned_values
  use owned
  call nested()
  call aimed()
  call varying()
  call finalised()
  call texts()
  print '(*(g0, :, 1x))', label(3), len(label(0))
end program
