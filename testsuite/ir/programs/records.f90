module shapes
  type point
    integer(1) :: tag
    real(8) :: x
    integer :: v(0:2)
  end type
  type body
    logical :: alive
    complex :: z
    type(point) :: corners(2)
    integer(2) :: m(2, -1:1)
  end type
end module

program records
  use shapes
  type(point) :: p, q, path(3)
  type(point) :: given = point(7, 1.5d0, [1, 2, 3])
  type(body) :: b, bodies(2)
  integer :: i, j, n

  p%tag = 1
  p%x = 2.5d0
  do i = 0, 2
    p%v(i) = 2 - i
  end do
  p%v(p%v(1)) = p%v(0) + 10
  call show(p)
  call shift(p, 1.0d0)
  call show(p)
  call show(given)

  do i = 1, 3
    path(i)%tag = int(i, 1)
    path(i)%x = i
    do j = 0, 2
      path(i)%v(j) = 10*i + j
    end do
  end do
  do i = 2, 3
    path(i)%x = path(i)%x + path(i - 1)%x
  end do
  path(1)%v(path(1)%tag) = 0
  call shift(path(2), 0.5d0)
  call total(path, 3)
  call show(path(1))

  b%alive = p%x > 3.0d0
  b%z = (1.0, 2.0)
  b%z = b%z*b%z
  do j = -1, 1
    do i = 1, 2
      b%m(i, j) = int(10*j + i, 2)
    end do
  end do
  b%corners(2)%v(1) = b%m(2, 1)
  if (b%alive) print *, b%alive, real(b%z), aimag(b%z), b%m(1, -1), b%corners(2)%v(1)

  read *, bodies(2)%corners(1)%x
  bodies(2)%corners(1)%tag = 3
  call count_up(bodies(2)%corners(1)%v, 3)
  call count_up(bodies(2)%corners(1)%v(1), 2)
  call shift(bodies(2)%corners(1), bodies(2)%corners(1)%x + 0)
  call show(bodies(2)%corners(1))

  q%v(0) = 4
  q%x = 1.0d0
  call both(q, q)
  print *, q%v(0), q%x
  call tally()
  call tally()
  n = depth(3)
  print *, n
contains
  subroutine show(p)
    type(point) :: p
    print *, p%tag, p%x, p%v
  end
  subroutine shift(p, by)
    type(point) :: p
    real(8) :: by
    p%x = p%x + by
  end
  subroutine total(ps, n)
    integer :: n, i
    type(point) :: ps(n)
    real(8) :: s
    s = 0
    do i = 1, n
      s = s + ps(i)%x*ps(i)%v(2)
    end do
    print *, s
  end
  subroutine count_up(v, n)
    integer :: n, v(n), i
    do i = 1, n
      v(i) = i
    end do
  end
  subroutine both(a, b)
    type(point), target :: a, b
    a%x = 8.0d0
    b%v(0) = b%v(0) + int(b%x)
  end
  subroutine tally()
    type(point), save :: kept
    kept%v(1) = kept%v(1) + 1
    kept%x = 0
    print *, kept%v(1)
  end
  recursive integer function depth(n) result(d)
    integer :: n
    type(point) :: own
    own%v(2) = n
    d = 0
    if (n > 0) d = depth(n - 1)
    d = 10*d + own%v(2)
  end
end
