c     Arithmetic whose last bit depends on the order of operations, or on
c     which library does it.
      program bits
      double precision x, y
      real r
      complex*16 z, w
      complex c
      integer*8 big
      integer*2 short
      character*40 line
      line = '1.2345678901234 -0.7654321 7 -3'
      read (line, *) x, y, n, m
      r = x
      z = dcmplx(x, y)
      w = dcmplx(y/3, x*7)
      c = z
      big = m
      short = 300*n
      print 10, x**2, x**3, x**7, x**23, x**(-5), x**n, x**m, x**big
      print 10, x**y, 10d0**x, x**0.5d0, 2d0**y, r**n, r**1.5
      print 10, z*w, z/w, w/z, z**2, z**3, z**m, z**w, -z
      print 10, abs(z), sqrt(z), exp(z), log(z), sin(z), cos(z), c*c/c
      print 10, asinh(x), acosh(x), atanh(y), erf(x), erfc(x), gamma(x)
      print 10, log_gamma(x), tanh(y), atan2(y, x), log10(x), mod(x, y)
      print 10, sign(x, y), dim(x, y), max(x, y), min(x, y), anint(y)
      print *, n**3, m**n, 2**m, (-1)**m, int(x*1d10), nint(y), int(w)
      print *, mod(m, 2), isign(n, m), ishft(m, -n), ishft(n, 32)
      print *, short*short, int(x*1d15, 8), ibits(m, 1, 4), not(n)
   10 format (3es25.16)
      end
