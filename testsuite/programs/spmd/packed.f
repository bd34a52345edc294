c     Large SCATTER arrays, whose pieces are stored together: regular,
c     irregular and serial references, and a last round that is not full.
c     expect: shared
c     grids: 1x1 1x3 2x2
      program packed
      integer n
      parameter (n = 33600007)
      integer*8 a(0:n), s
      integer i, k, pick(50)
      common /big/ a
c$    SINGLECOPY a(SCATTER(3) RING)
c$    LOOP SCATTER(3) RING
      do 10 i = 0, n
         a(i) = mod(i, 1009)
   10 continue
      call nudge
      do 20 k = 1, 50
         pick(k) = n - mod(k*k*k*67, n)
   20 continue
c$    LOOP SPLIT RING
      do 30 k = 1, 50
         a(pick(k)) = a(pick(k)) + a(k) + a(n-k)
   30 continue
      s = 0
c$    LOOP SCATTER(3) RING REDUCE(SUM: s)
      do 40 i = 0, n
         s = s + a(i)*mod(i, 7)
   40 continue
      write (*, *) s, a(0), a(n), a(n-1), a(pick(9))
      end

      subroutine nudge
      integer n
      parameter (n = 33600007)
      integer*8 b(n+1)
      common /big/ b
      b(1) = b(5) + b(n)
      b(n+1) = 2*b(n/2)
      end
