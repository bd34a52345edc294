! The checks of one kind, `k`.
real(k), parameter :: pi = 4*atan(1.0_k), e = exp(1.0_k), root = sqrt(2.0_k), small = 10.0_k**(-40)
real(k), parameter :: table(3) = [log(3.0_k), 2.0_k**0.3_k, atan2(-1.0_k, -2.0_k)]
complex(k), parameter :: w = (1.0_k, 2.0_k)/(3.0_k, -0.7_k)
type pair
  integer(1) :: tag
  real(k) :: value = 0.7_k
end type
type(pair) :: p(2)
real(k) :: x, y, a(5), m(2, 2), big, saved(3) = [0.1_k, -2.0_k, 1e-4000_k]
real(k), allocatable :: list(:)
complex(k) :: z, c(2)
character(300) :: line(12)
integer :: i, n
namelist /values/ x, z, a

print *, kind(x), digits(x), precision(x), range(z), minexponent(x), maxexponent(x), storage_size(z), storage_size(p)
print *, epsilon(x), tiny(x), huge(x)
print *, pi, e, root, small, table, w, abs(w), saved, p%value
n = command_argument_count() + 3
x = 1.0_k/n
y = real(2_8**62 + n, k) + 0.1d0 - 0.1
print *, x, y, x*y - 1, x**n, x**(-n), x**2, x**7, x**y, 2**x, -x, mod(y, pi), modulo(-y, pi), dim(y, x), sign(x, -y)
print *, real(x), dble(x), real(x, 10), real(x, 16), int(y, 8), nint(7.5*x), floor(-x), ceiling(x), aint(y), anint(-y)
print *, sqrt(n + 1.0_k), exp(x), log(x), log10(x), sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -y)
print *, sinh(x), cosh(x), tanh(x), asinh(x), acosh(1 + x), atanh(x), erf(x), erfc(x), gamma(x), log_gamma(x)
print *, hypot(x, pi), bessel_j0(x), bessel_y1(x), bessel_jn(n, x), max(x, y, pi), min(x, y, -pi), x < y, x == y
print '(7f20.14)', sind(90*x), cosd(100*x), tand(-10*x), asind(x), cotan(x), erfc_scaled(x), erfc_scaled(60*x)
print *, exponent(y), fraction(y), scale(x, -n), spacing(x), rrspacing(x), nearest(x, -1.0), set_exponent(x, 5)
z = cmplx(x, -pi, k)
print *, z + w, z*w, z/w, z**n, z**w, conjg(z), abs(z), aimag(z), z%re, cmplx(z), dcmplx(z), z == w
print *, sqrt(z), exp(z), log(z), sin(z), cos(z), tanh(z), acos(z), twice(z), halved(z, x)
a = [(x*i, i = -2, 2)]
m = reshape(a(2:), [2, 2])
list = [a, pi]
big = -huge(x)
do i = 1, 5
  big = max(big, a(i))
end do
print *, sum(list), product(a(4:)), maxval(a), minloc(a), norm2(a), dot_product(a, a), matmul(m, m), big

print '(f50.40, es45.33e4, en30.12, d25.15, g25.12)', x, x, y, y, y
print '(g0, 1x, g0, 1x, f0.3, 1x, z0)', x, y, y, x
print '(ru, f12.5, rd, f12.5, rz, es14.5, rc, f5.0)', x, x, -x, 2.5_k
print '(e20.5, e20.5e4, 2f10.2)', huge(x), tiny(x)/n, y/(x - x), (x - x)/(x - x)
line(1) = '0.1 -1.25q-2 (1e4000, 3.3333333333333333333333333333333333333d0) inf,-inf 12345'
read (line(1), *) x, y, z, a(:2)
read (line(1)(75:), '(f5.2)') a(3)
print *, x, y, z, a(:3)
write (line, values)
x = 0
z = 0
read (line, values)
write (*, values)
open (10, form='unformatted', status='scratch')
write (10) a, z, x
rewind 10
read (10) saved, y, y, c(1), y
close (10)
inquire (iolength=i) a, z
print *, saved, c(1), y, i, transfer(transfer(pi*n, [0_1]), x)
call random_init(.true., .true.)
call random_number(a(:2))
print *, a(:2)

contains
  complex(k) function twice(z)
    complex(k), intent(in) :: z
    twice = 2*z
  end function
  real(k) function halved(z, x)
    complex(k), value :: z
    real(k), value :: x
    halved = (z%im + x)/2
  end function
