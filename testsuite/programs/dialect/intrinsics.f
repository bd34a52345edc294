c     Intrinsics of variables, which are not folded.
      program intrin
      double precision d, v(6)
      integer*8 big
      integer*2 short
      integer loc(1), m(2,2)
      complex c
      double complex z
      data v /1d0, 5d0, -2d0, 5d0, 0d0, -7d0/, m /1, 9, 4, 2/
      call set(i, j, x, d, c)
      big = j
      short = 3
      z = c
      print *, mod(i, j), modulo(i, j), modulo(-i, j), modulo(x, 2.0)
      print *, nint(x), anint(x), aint(x), floor(x), ceiling(x)
      print *, max(i, j, 3), amax0(i, j), max1(x, 1.5), min(x, d)
      print *, max(big, short), dim(i, j), dim(j, i), sign(x, 1.0)
      print *, real(z), real(d), cmplx(d, i), dcmplx(x), dble(c)
      print *, dprod(x, x), conjg(z), aimag(c), abs(c), c*d, c**2
      print *, 2**j, x**j, d**short, float(i)/j, sngl(d), idint(d)
      print *, ishft(i, j), ishft(i, -j), ibits(i, 1, 2), iand(i, z'6')
      print *, ishftc(short, 15), popcnt(i), leadz(big), btest(i, 0)
      print *, maxloc(v(2:6), 1), minloc(v(1:4), dim=1), maxval(v)
      print *, maxloc(v(4:3), 1), minval(v(1:5:2)), maxval(m(:,2))
      loc = maxloc(v)
      print *, loc, sum(v), product(m), maxval(m(2:1,1))
      print *, merge(i, j, x > 0), isnan(x), hypot(3*d, 4*d)
      print '(4f10.6)', sqrt(d), exp(x), atan2(x, 1.0), log10(d),
     &   tanh(d), erf(d), gamma(d), besj0(d), sqrt(z), sin(c)
      end

      subroutine set(i, j, x, d, c)
      double precision d
      complex c
      i = 7
      j = -3
      x = -2.5
      d = 2.25d0
      c = (3.0, -4.0)
      end
