c     Subscripts that are clamped at the ends need no symbol handler,
c     in place too.
c     expect: shared
c     stats: symbol_handler_runs <= 0
c     stats: bytes <= 2000
      program clamp
      integer n
      parameter (n = 4001)
      integer a(n), b(n), i, left, s
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         a(i) = mod(i*i, 113)
   10 continue
c$    LOOP SPLIT RING
      do 20 i = 1, n
         left = max(1, i - 2)
         b(i) = a(left) + 3*a(min(i + 1, n))
   20 continue
c$    LOOP SPLIT RING
      do 30 i = 1, n
         b(i) = mod(b(max(i - 1, 1)) + b(min(n, i + 2)), 1009)
   30 continue
      s = 0
c$    LOOP SPLIT RING
      do 40 i = 1, n
         s = s + b(i)*mod(i, 11)
   40 continue
      write (*, *) s
      end
