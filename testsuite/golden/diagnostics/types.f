      subroutine types(n)
      implicit none
      integer n, count, a(3), m
      real x, w(m), z(*)
      real*12 q
      character s*4
      logical l
      complex c
      parameter (count = 3)
      data a /1, 2/
      equivalence (x, n)
      cuont = 1
      count = 2
      x = s
      l = x + l
      if (n) x = 1
      if (c .lt. 0) x = a(1, 2)
      x = sqrt(n) + mod(1)
      x = x(2)
      s = 1 // s
      n = 1/0
      open (10, staus='old')
      end

      subroutine types
      end
