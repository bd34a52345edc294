c     INQUIRE (IOLENGTH=), and the default DECIMAL= and ENCODING=.
      real a(10)
      double complex z(2,3)
      character*7 s(2)
      character*10 point, code
      integer*2 k
      inquire (iolength=l) a
      print *, l
      n = 3
      inquire (iolength=l) k, s, s(1)(2:n), z(:,2), 1d0, 'abc'
      print *, l
      inquire (iolength=l) ((z(i,j), i = 1, 2), a(j), j = 1, n)
      print *, l
      call sized(a, 4)
      point = 'Point'
      open (10, status='scratch', encoding='default', decimal=point)
      write (10, '(f4.1)', decimal='point') 1.5
      rewind 10
      read (10, *, decimal='POINT') x
      inquire (10, decimal=point, encoding=code)
      print *, x, point, code
      end

      subroutine sized(b, n)
      real b(n,2)
      inquire (iolength=l) b
      print *, l
      end
