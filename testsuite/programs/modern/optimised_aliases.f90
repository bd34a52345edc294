! Storage with two names, and storage that moves, where the optimiser inlines, fuses and makes plain versions of loops.
! flags: -O0
! flags: -O3
module state
  implicit none
  type vec
    integer :: x, y
  end type
  type cell
    integer :: n
    integer :: w(3)
    type(vec) :: v
  end type
  type box
    integer(8) :: count = 0
    integer, allocatable :: a(:,:)
    integer, pointer :: p(:) => null()
  end type
  integer, allocatable, target :: g(:), h(:,:)
  integer, pointer :: q(:)
  integer, target :: k = 0
  integer :: calls = 0
  interface operator(+)
    module procedure plus
  end interface
contains
  elemental type(vec) function plus(a, b)
    type(vec), intent(in) :: a, b
    plus = vec(a%y + b%x, a%x + b%y)
  end function
  subroutine show(title, v)
    character(*), intent(in) :: title
    integer, intent(in) :: v(:)
    integer :: i
    print '(a, 2i12)', title, size(v), sum([(mod(v(i), 1009)*(mod(i, 37) + 1), i = 1, size(v))])
  end subroutine
  subroutine grow(value)
    integer, intent(in) :: value
    g = [g, value]
  end subroutine
  subroutine shift_bounds()
    integer, allocatable :: t(:)
    allocate (t(lbound(g, 1) - 1:ubound(g, 1) - 1))
    t(:) = g
    call move_alloc(t, g)
  end subroutine
  subroutine advance()
    integer, pointer :: rest(:)
    rest => q(2:)
    q => rest
  end subroutine
  integer function next()
    k = k + 1
    next = k
  end function
  integer function counted(i)
    integer, intent(in) :: i
    integer, save :: seen = 0
    seen = seen + i
    counted = seen
  end function
  subroutine bump(x)
    integer, target :: x
    k = k + 1
    x = x + k
  end subroutine
  subroutine add(to, from)
    integer, target :: to(:), from(:)
    integer :: i
    do i = 1, size(to)
      to(i) = to(i) + from(i)
    end do
  end subroutine
  subroutine assign(to, from)
    integer, target :: to(:), from(:)
    to = from + 1
  end subroutine
  subroutine scale(v, by, plus)
    integer, intent(inout) :: v(0:)
    integer, value :: by
    integer, intent(in), optional :: plus(:)
    by = by + 1
    if (by > 4) return
    v = v*by + ubound(v, 1)
    if (present(plus)) v = v + plus
  end subroutine
  function twice(v) result(r)
    integer, intent(in) :: v(:)
    integer :: r(size(v))
    r = 2*v(size(v):1:-1)
  end function
  function front(v, n) result(r)
    integer, intent(in) :: v(:), n
    integer, allocatable :: r(:)
    r = v(:n)
  end function
  integer function spread_of(v)
    integer, intent(in) :: v(:)
    integer :: work(size(v)), fresh(2)
    type(box) :: own
    own%count = own%count + 1
    fresh = [minval(v), maxval(v)]
    work = v - fresh(1)
    spread_of = sum(work) + fresh(2) + int(own%count)
  end function
  subroutine resize(b, n)
    type(box), intent(inout) :: b
    integer, intent(in) :: n
    if (allocated(b%a)) deallocate (b%a)
    allocate (b%a(-n:n,2), source=n)
    b%count = b%count + n
  end subroutine
  subroutine swap(a, b)
    type(vec), intent(inout) :: a, b
    type(vec) :: t
    t = a; a = b; b = t
  end subroutine
  subroutine reset(m)
    integer :: m, i, j
    g = [(mod(7*i, 23), i = 1, m)]
    if (allocated(h)) deallocate (h)
    allocate (h(0:m,m))
    do concurrent (i = 0:m, j = 1:m)
      h(i,j) = mod(i*i + 3*j, 17)
    end do
  end subroutine
end module

program optimised_aliases
  use state
  implicit none
  integer :: n
  n = 40 + command_argument_count()
  call pointers(n)
  call moving(n)
  call callees(n)
  call records(n)
  call sweeps(n)
  call intrinsics(n)
contains
  subroutine pointers(n)
    integer, intent(in) :: n
    integer, pointer :: a(:), b(:), m(:,:), t(:,:), s
    integer :: i, j
    call reset(n)
    a => g(2:); b => g(:n-1)
    do i = 1, n - 1
      a(i) = a(i) + b(i)
    end do
    call show('carried', g)
    a = b
    b => g(n:2:-1)
    a = a + b
    call show('reversed', g)
    s => g(5)
    do i = 1, n
      g(i) = g(i) + s
    end do
    call show('scalar', g)
    m => h(1:,:); t => h(:n-1,:)
    do j = 2, n
      do i = 1, n
        m(i,j) = mod(t(i,j) + t(i,j-1), 101)
      end do
    end do
    m = transpose(t)
    call show('matrix', [h])
    m(1:4,1:5) => g
    do j = 1, 5
      m(:,j) = m(:,j) + g(j:j+3)
    end do
    call show('remapped', g)
    do j = 1, n
      call add(h(1:,j), h(:n-1,j))
      call add(h(j,:), h(1:,j))
      call assign(h(2:n:2,j), h(1:n/2,j))
      h = mod(h, 97)
    end do
    call show('dummies', [h])
    nullify (a)
    do i = 1, n
      if (associated(a)) g(i) = a(i)
      if (i == 9) a => h(3,:)
    end do
    call show('late', g)
  end subroutine

  subroutine moving(n)
    integer, intent(in) :: n
    integer, allocatable :: a(:), b(:), none(:), c(:,:)
    type(box) :: bx
    integer :: i, j, total
    call reset(n)
    do i = 1, size(g)
      if (mod(g(i), 3) == 0) call grow(g(i) + size(g))
    end do
    total = 0
    do i = 1, 5
      call shift_bounds()
      total = total + g(3)*lbound(g, 1)
    end do
    call show('grown', [g, total])
    allocate (a(3), b(0:2), source=1)
    do i = 1, n
      b = g(1:1+mod(i, 5))
      a = b + i
      a = a*2 + lbound(b, 1)
      total = total + sum(a)*size(a)
    end do
    do i = 1, n
      a = front(g, i)
      a = twice(a) + a
      if (allocated(none)) a = none
    end do
    call show('assigned', [a, total])
    q => g
    do i = 1, 10
      q(lbound(q, 1)) = i
      call advance()
      q(2) = q(1) + size(q)
    end do
    call show('advanced', g)
    do i = 1, 6
      call resize(bx, i)
      do j = lbound(bx%a, 1), ubound(bx%a, 1)
        bx%a(j,2) = bx%a(-j,1)*j
        bx%count = bx%count + bx%a(j,2)**2
      end do
    end do
    call show('resized', [bx%a, int(bx%count)])
    allocate (c(3,4), source=2)
    do i = 1, 3
      c = c*i
      c = h(1:i+2,1:4)
      c(:,1) = c(:,2) + c(:,1)
    end do
    call show('guessed', [c, shape(c)])
  end subroutine

  subroutine callees(n)
    integer, intent(in) :: n
    integer, allocatable :: none(:)
    integer :: i, j, total
    call reset(n)
    k = 1
    do i = 1, 10
      call bump(g(k))
      if (i == 4) call bump(k)
    end do
    total = 0
    do i = 1, 10
      j = next()
      g(j) = counted(i) + k
      total = total + spread_of(h(:3*i,i)) + spread_of(h(i,:)) + spread_of([(j, j = 1, 20*i)])
    end do
    call show('module', [g, total, k])
    do j = 1, 6
      call scale(h(:,j), j)
      call scale(h(j,::2), j, g(:n/2))
      call scale(h(n:1:-3,j), j - 1, none)
      h(1:,j) = twice(h(1:,j)) + twice(h(:n-1,j))
    end do
    call show('optional', [h])
  end subroutine

  subroutine records(n)
    integer, intent(in) :: n
    type(cell), allocatable, target :: c(:,:)
    type(vec) :: v, path(n)
    type(box) :: boxes(2)
    integer :: i, j
    allocate (c(n,n))
    do j = 1, n
      do i = 1, n
        c(i,j) = cell(i, [i, j, i - j], vec(j, mod(i*j, 7)))
      end do
    end do
    v = vec(1, 2)
    do i = 1, n
      v = v + c(i,i)%v
      v = vec(v%y, mod(v%x, 50))
      path(i) = v + v
      if (i > 1) call swap(path(i), path(i/2))
    end do
    path(2:) = path(:n-1) + path(2:)
    path = path + path(3)
    call show('values', [path%x, path%y])
    do i = 2, n
      do j = 2, n - 1
        c(i,j)%w(1) = mod(c(i-1,j+1)%w(1) + c(i,j-1)%w(2), 89)
        c(i,j)%w(2:3) = c(i,j)%w(1:2)
        c(i,j)%v%x = c(i-1,j)%v%y + c(i,j-1)%v%x
      end do
    end do
    call show('components', [c%w(1), c%w(3), c%v%x])
    boxes(1)%p => c(:,2)%n
    boxes(2)%p => c(n:1:-1,2)%n
    do i = 1, n
      boxes(1)%p(i) = boxes(2)%p(i) + c(max(i - 1, 1),2)%n
      call add(c(i,:)%v%y, c(:,i)%v%x)
      call add(c(i,3)%w(2:), c(i,3)%w(:2))
    end do
    call show('parts', [c%n, c%v%y, c%w(3)])
  end subroutine

  subroutine sweeps(n)
    integer, intent(in) :: n
    integer, allocatable :: a(:,:), b(:,:), c(:,:)
    integer :: step
    call reset(n)
    allocate (a(n,n), b(0:n+1,0:n+1), c(n,n/2), source=1)
    do step = 1, 3
      b(1:n,1:n) = h(1:,:) + a
      a = mod(b(:n-1,1:n) + b(2:,1:n) + b(1:n,:n-1) + b(1:n,2:), 103)
      c = a(:,1:n:2) + a(:,n/2+1:)
      a(:,:n/2) = c - a(:,:n/2)
      a(:,2:) = a(:,:n-1) + b(1:n,2:n)
      h(:n-1,:) = a(:,n:1:-1)
      where (a > 50) a = b(1:n,2:)
    end do
    call show('fused', [a, b, c, h])
  end subroutine

  subroutine intrinsics(n)
    integer, intent(in) :: n
    integer, allocatable :: a(:,:), v(:)
    real :: r(n), zero
    integer :: s
    call reset(n)
    a = h(1:,:)
    v = g
    do s = -2*n - 1, 2*n + 1, 9
      v = mod(cshift(v, s) + eoshift(v, s/3, 5) + cshift(cshift(g, 1), -s), 107)
      a = mod(cshift(a, s, 2) + eoshift(a, -1) + cshift(a, v - 50), 109)
    end do
    call show('shifts', [a, v, cshift(v(:0), 1)])
    a = mod(matmul(transpose(a), a), 113)
    v = mod(matmul(v, a) + matmul(transpose(a), v) + matmul(a, v), 127)
    call show('products', [a, v, matmul(transpose(a(:,:3)), a(:,4:5))])
    zero = n - size(v)
    r = v
    r(::3) = zero/zero
    print *, minloc(v), maxloc(abs(v - 60), 1), minloc(v(:0)), minloc(r), maxloc(r), maxloc(r(::3))
    r = 1/zero
    r(1) = zero/zero
    print *, minloc(r), maxloc(-r), maxloc([-huge(s) - 1 + 0*v(1), -huge(s) - 1])
  end subroutine
end program
