c     flags: -O3
c     Loops that borrow the arrays that they write, and running extremes.
      program kern
      parameter (n = 37)
      real a(n), b(n), twin(n), big, small
      double precision d(n), top
      integer*1 k
      common /block/ a, scale, b, d
      equivalence (twin(1), a(2))
      scale = -0.5
      do 10 i = 1, n
         a(i) = mod(7*i, 11) - 5
         b(i) = 0
   10 d(i) = -i
      call combine(n, b, a, a, big)
      do 20 i = 1, n-2
   20 twin(i) = a(i) + b(i)
      small = 0
      top = -1d9
      do 30 k = 2, n
         small = min(b(k), small)
   30 top = max(top, d(k))
      do 40 i = 1, n
         if (b(i) .gt. 4) go to 50
   40 b(i) = a(i)
   50 print *, big, small, top, i, k, a(n-1), b(1), b(n)
      end

      subroutine combine(n, y, x, z, big)
      real y(*), x(*), z(*)
      common /block/ skip(37), scale
      big = -1e9
      do 10 i = 1, n
         y(i) = scale*(x(i) + z(i))
   10 big = max(big, y(i) - 20)
      end
