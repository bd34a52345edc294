c     Arguments that reach back before the element passed, that start
c     outside their array, and that lie at odd places in a work array.
c     flags: -O2
c     flags: -O3
      program odd
      integer w(41)
      real a(10)
      do 10 i = 1, 10
   10 a(i) = i
      call pass(a(4))
      k = -2
      call ahead(a(k))
      print *, a
      call carve(w(2), 20)
      end
      subroutine pass(x)
      real x(*)
      call back(x, 3)
      end
      subroutine back(x, n)
      real x(*)
      do 10 i = 1, n
   10 x(i) = x(i-n) + x(i)
      end
      subroutine ahead(x)
      real x(*)
      x(5) = 10*x(4)
      end
      subroutine carve(d, n)
      double precision d(n)
      do 10 i = 1, n
   10 d(i) = 0.5d0*i
      print *, d(1) + d(n)
      end
