! The array intrinsics, on variables and on constants.
program array_intrinsics
  implicit none
  integer :: i, d, n
  integer, parameter :: c(3, 4) = reshape([3, -1, 4, 1, -5, 9, 2, 6, -5, 3, 9, 8], [3, 4])
  integer, parameter :: folded(*) = [sum(c, 2), maxloc(c), minval(c, 1, c > 0), pack(c, c < 0), cshift(c(1, :), 1), &
                                     matmul(c, c(2, :)), count(c > 2), findloc(c, 9, back=.true.)]
  logical, parameter :: has_nine = any(c == 9)
  integer :: m(3, 4), cube(2, 3, 2), v(5), none(0)
  real :: r(5), zero
  real(8) :: p(3, 3), q(3, 2)
  complex :: z(2)
  character(3) :: s(4)
  logical :: l(3, 4)

  m = c; l = m > 2; v = [4, 2, 7, 2, 7]; n = 2; zero = 0
  cube = reshape([(i*i - 9*i, i = 1, 12)], shape(cube))
  print *, folded, has_nine
  print *, sum(m), sum(m, 1), sum(m, dim=2), sum(m, l), product(m, 2, l), sum(none), sum(cube, 2), sum(sum(cube, 3), 1)
  print *, all(l), any(l), all(l, 1), any(.not. l, 2), count(l), count(l, 2, kind=8), parity(l), parity(l, 1)
  print *, iall(v), iany(m, 1), iparity(m, l), all(none > 0), any(none > 0)
  print *, maxval(m), minval(m, 2), maxval(m, 1, m < 0), maxval(none), minval(cube, mask=cube > 0)
  print *, maxloc(m), minloc(m), maxloc(m, back=.true.), minloc(m, 2), maxloc(m, 1, m < 0), maxloc(none), minloc(v, 1)
  print *, findloc(v, 7), findloc(v, 2, 1, back=.true.), findloc(m, 9, 2), findloc(m, 9, m < 0), findloc(l, .false.)
  do d = 1, 3
    print *, sum(cube, d), maxloc(cube, d), size(cube, d), ubound(cube(:, 2:, :), d), cshift(cube, 1, d)
  end do
  r = [1.5, -2.0, 8.25, 8.25, 0.1]
  print *, maxval(r), minloc(r), norm2(r), norm2(real(m), 2), dot_product(r, v), maxval(r, r > 9)
  r(1) = zero/zero
  print *, maxval(r), minval(r), maxloc(r), maxval(r(1:1)), minloc(r(1:1))
  z = [(1, 2), (3, -1)]
  print *, dot_product(z, z(2:1:-1)), sum(z), product(z), dot_product(l(:, 1), l(:, 2))
  s = ['pig', 'ant', 'yak', 'ant']
  print *, maxval(s), minval(s), minloc(s, back=.true.), findloc(s, 'yak'), pack(s, s /= 'ant'), cshift(s, -n)
  print *, shape(m), shape(n), lbound(m(2:, :)), ubound(m), size(m + 1), shape(spread(m, 2, n)), size(pack(v, v > 2))
  print *, transpose(m), spread(v(:2), 1, n), spread(v(:2), n, 3), spread(n, 1, 3)
  print *, reshape(m, [n, 3]), reshape(v, [n, 4], pad=[0, -1]), reshape(m, [4, 3], order=[n, 1])
  print *, cshift(v, n), cshift(v, -7), cshift(m, [1, -1, n], 2), eoshift(v, n), eoshift(m, -1, [1, 2, 3], 2)
  v = cshift(v, 1) - cshift(v, -1); print *, v, eoshift(m, [0, 1, -1, 5])
  print *, pack(m, l), pack(v, .true.), pack(v, v > 0, [1, 2, 3, 4, 5, 6]), unpack(v, m > 5, -m), merge(m, 0, l)
  p = reshape([(1.0d0/i, i = 1, 9)], [3, 3]); q = p(:, 2:) - 1
  p = matmul(p, transpose(p))
  print '(6f12.8)', p, matmul(p + 1, q), matmul(p(1, :), q), matmul(p, q(:, 1)), matmul(m(:, :3), q)
  print *, matmul(l, transpose(l))
  print *, transfer(1.0, 1), transfer(v(1:2), 1_8), transfer(1.0d0, v), transfer('abcdef', s), transfer(s, 'xy', n)
end program
