! Sections, overlap, constructors, constant arrays, arguments, WHERE, FORALL and DO CONCURRENT.
program array_statements
  implicit none
  integer, parameter :: primes(0:4) = [2, 3, 5, 7, 11], squares(*) = primes**2
  integer :: i, j, k, n
  integer, parameter :: grid(2, 3) = reshape([(10*i, i = 1, 6)], [2, 3]), total = sum(grid(:, 2:3))
  character(*), parameter :: names(3) = [character(5) :: 'one', 'two', 'three']
  real, parameter :: halves(3) = 0.5
  integer :: a(10) = [(i, i = 1, 10)], m(4, 4), v(4), room(size(primes) + total/100), e(6), f(6)
  real(8) :: x(-2:5), y(8)
  character(6) :: s(4), t(4)
  logical :: odd(10)
  integer, external :: twice, added
  equivalence (e(2), f(1))
  data v(1:3:2) /7, 8/, v(2:4:2) /2*1/

  n = 10
  print *, primes, squares, lbound(primes), lbound(squares), total, size(room), grid(2, :), halves, v
  print *, names, names(n - 8), primes(n - 9:n - 6:2), len(names), names(2:3)(2:3), primes([4, 0])
  a(2:n) = a(1:n - 1); print *, a
  a(1:n - 2) = a(3:n) + a(2:n - 1); print *, a
  a(2:n - 1) = a(1:n - 2) + a(3:n); print *, a
  a = a(n:1:-1); print *, a
  a(1:n:2) = a(2:n:2) - a(1); print *, a
  a = a/a(2); print *, a, a(5:4), size(a(n:1))
  v = [3, 1, 4, 2]; v(v) = v*10; print *, v
  v = [3, 1, 4, 2]; v = v(v); print *, v
  m = reshape([((i + 10*j, i = 1, 4), j = 1, n - 6)], shape(m))
  m(2, :) = m(:, 3); m(2:4, 1:3) = m(1:3, 2:4); m(:, 1) = m(:, 1) + 2*m(:, 4); print '(4i5)', m
  m = transpose(m); print *, m(v, 2), m(4:1:-3, v(1:2))
  e = [(i, i = 1, 6)]; f(1:5) = e(1:5); print *, e
  x = [(real(i, 8)/4, i = 1, 8)]; y = sqrt(x) + abs(-x)**2; x(:0) = max(y(6:), 4.0d0, x(3:)); print '(8f8.4)', x, y
  print *, [(a(1:i), -i, i = 1, n - 7)], [integer ::], [real :: 1, 2.5d0], size([(i, i, i = 1, 20*n)])
  print *, sum([((i*j, j = 1, i), i = 1, 3*n)]), [(twice(i), i = n, 1, -4)]

  s = ['alpha ', 'beta  ', 'gamma ', 'delta ']
  t = s(4:1:-1)(1:2)//'-'//s; s(:)(2:3) = s(2)(1:2); print *, s, t, len_trim(t), index(t, 'a'), s < t
  s = adjustr(s); s(2:) = s(:3); print *, s, [character(2) :: s, 'z'], [(s(i)(5:6), i = 1, 2)]
  write (t(1), '(3i2)') v(1:3); read (t(1), '(3i2)') a(n:1:-4); print *, a

  a = [(i, i = 1, n)]; k = 5
  call bump(a(2:n:2), k); call bump(a(1:k + 3), k); print *, a, k
  k = 4; call bump(m(2, :), k); k = 8; call bump(m(:, 3:4), k); print *, m
  print *, added(a*2, n), added(primes, 5), added(a(v), 4), added(a(n + 1:), 0), added([1, n], 2)
  call show(s(4:1:-2)); call show(names(2:)//'!')

  a = [(i, i = 1, n)]; odd = mod(a, 2) == 1
  where (odd) a = -a
  where (a(n:1:-1) > 4) a = a(n:1:-1)
  print *, a
  where (a > 6)
    a = 0
    odd = a == 0
  elsewhere (60/(a - 8) < -8)
    where (a == 2)
      a = 200
    elsewhere
      a = a + sum(a)
    end where
  elsewhere
    a = 1000/a
  end where
  print *, a, odd

  a = [(i, i = 1, n)]
  forall (i = 2:n) a(i) = a(i - 1) + i
  forall (i = 1:n, a(i) > 4) a(n + 1 - i) = a(i)
  forall (i = 1:4, j = 1:4, i /= j) m(i, j) = m(j, i)
  print *, a, m
  forall (i = 1:4, m(i, i) > 30)
    m(i, i) = 0
    v(i) = sum(m(:, i))
    forall (j = i:4) m(j, 5 - i) = m(i, j) - v(j)
    where (m(i, :) > 40) m(i, :) = m(:, i)
  end forall
  forall (i = 1:4) s(i)(i:) = s(5 - i)(4:)
  print *, m, v, s
  i = 77
  do concurrent (i = 1:4, j = 1:4, i >= j)
    if (i == 3) cycle
    m(i, j) = i*j
  end do
  a = 1
  do concurrent (k = 2:n, a(k - 1) == 1)
    a(k) = k
  end do
  print *, m, a, i
end program

integer function twice(i)
  twice = 2*i
end

subroutine bump(a, n)
  integer :: n, a(n)
  a = a + 100
  n = 0
end

integer function added(a, n)
  integer :: n, a(*)
  added = sum(a(:n))
end

subroutine show(s)
  character(*) :: s(2)
  character(len(s) + 1) :: longer(size(s))
  longer = '<'//s
  print *, longer, eoshift(s, 1), merge(s, s(2:1:-1), [.true., .false.])
end
