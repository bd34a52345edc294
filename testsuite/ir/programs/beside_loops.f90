program beside_loops
  type table
    integer :: n
    real(8) :: sum
    real(8) :: bins(4)
  end type
  type(table) :: t
  real(8) :: a(40), s
  integer :: k(40), i
  t%n = 1
  t%sum = 0
  t%bins = 0
  t%n = 40
  do i = 1, t%n
    t%sum = t%sum + i
    a(i) = t%sum
  end do
  do i = 1, 40
    k(i) = mod(i, 4) + 1
    call twice(a(i))
  end do
  t%bins(k(39)) = a(38)
  do i = 1, t%n
    t%bins(k(i)) = t%bins(k(i)) + a(i)
  end do
  t%n = 30
  s = 0
  do i = 1, t%n
    s = s + a(i)
  end do
  print *, t%sum, t%bins(1), t%bins(4), s
end

subroutine twice(x)
  real(8) :: x
  x = 2*x
end
