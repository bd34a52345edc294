! Allocatable components and deferred lengths: deep copies, temporaries, and what a scope's end frees.
module shapes
  implicit none
  type string
    character(:), allocatable :: s
  end type
  type poly
    real, allocatable :: c(:)
    type(string) :: name
  end type
  type tree
    integer :: key
    type(tree), allocatable :: left, right
  end type
  interface operator(+)
    module procedure add
  end interface
contains
  elemental function add(a, b) result(c)
    type(poly), intent(in) :: a, b
    type(poly) :: c
    c = poly(a%c + b%c, string(a%name%s//'+'//b%name%s))
  end function
  function text(n) result(s)
    integer, intent(in) :: n
    character(:), allocatable :: s
    s = repeat('ab', n)
  end function
  type(string) function word(n)
    integer, intent(in) :: n
    word%s = text(n)
  end function
  function words(n)
    integer, intent(in) :: n
    type(string), allocatable :: words(:)
    integer :: i
    words = [(word(i), i = 1, n)]
  end function
  pure integer function terms(p)
    type(poly), intent(in) :: p
    terms = size(p%c)
  end function
  function padded(p, extra) result(c)
    type(poly), intent(in) :: p
    real, intent(in) :: extra(terms(p) - 1)
    real :: c(terms(p) + size(extra)), work(2*terms(p))
    work = 1
    c = [p%c, extra] + sum(work)
  end function
  subroutine append(s, tail)
    character(:), allocatable, intent(inout) :: s
    character(*), intent(in) :: tail
    call inner
  contains
    subroutine inner
      s = s//tail
    end subroutine
  end subroutine
  recursive subroutine insert(t, key)
    type(tree), allocatable, intent(inout) :: t
    integer, intent(in) :: key
    if (.not. allocated(t)) then
      t = tree(key)
    else if (key < t%key) then
      call insert(t%left, key)
    else
      call insert(t%right, key)
    end if
  end subroutine
  recursive function keys(t) result(k)
    type(tree), intent(in), optional :: t
    integer, allocatable :: k(:)
    k = [integer ::]
    if (present(t)) k = [keys(t%left), t%key, keys(t%right)]
  end function
  subroutine clear(p)
    type(poly), intent(out) :: p
  end subroutine
end module

program components
  use shapes
  implicit none
  call run
contains
  subroutine run
    type(poly) :: p, q, many(3)
    type(string), allocatable :: list(:)
    type(tree), allocatable :: t, u
    character(:), allocatable :: s, column(:)
    integer :: i

    p = poly([1., 2., 3.], string('p'))
    q = p
    q%c(1) = 10
    q%name%s = 'q'
    p = p + q + p
    print *, p%c, p%name%s, q%c, padded(q, [5., 6.])
    many = q
    many(2) = p
    many(1:2) = many(2:3)
    print *, (many(i)%name%s//' ', i = 1, 3), [(len(many(i)%name%s), i = 1, 3)]
    deallocate (q%c)
    allocate (q%c(-1:1), source=4.)
    p = q
    p%c = p%c(1:-1:-1) + [1, 2, 3]
    print *, lbound(p%c), p%c
    p%c = [p%c, 0.]
    print *, lbound(p%c), ubound(p%c, 1)
    call clear(p)
    print *, allocated(p%c), allocated(p%name%s)

    list = words(3)
    s = list(3)%s(2:)
    call append(s, '!')
    s = s(2:)
    print *, s, len(s), size(list), list(2)%s
    column = ['one', 'two']
    column = [character(5) :: column, 'three']
    print *, column, len(column)
    column(:) = 'x'
    print *, column, len(column)
    do i = 1, 5
      block
        type(string) :: local
        local%s = text(i)
        if (len(text(i)) == 4) cycle
        if (i == 4) exit
        associate (name => local%s, first => many(1)%c(1:2), total => words(i))
          name = 'z'
          first = first(2:1:-1)
          print *, name, len(name), first, size(total)
        end associate
      end block
    end do

    do i = 1, 7
      call insert(t, mod(5*i, 11))
    end do
    call move_alloc(t%right, u)
    print *, keys(t), keys(u)
  end subroutine
end program
