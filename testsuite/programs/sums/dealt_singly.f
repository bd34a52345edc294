c     Long loops whose iterations are dealt out one at a time. A term
c     takes no more bytes than itself on its way.
c     expect: shared
c     stats: bytes <= 3000000
      program dealt
      parameter (n = 100003)
      real x(n), s, t, p, y(n)
c$    SINGLECOPY x(SCATTER RING), y(SCATTER RING)
      do 10 i = 1, n
         y(i) = 1
   10 x(i) = (-1)**i * 10.0**mod(i, 5) / (1 + mod(i, 1013))
      s = 0
      t = 0
      p = 1
c$    LOOP SCATTER RING
      do 20 i = 2, n
         s = s + x(i) - 0.1
         y(i) = y(i) + x(i)
         if (x(i) .lt. 0) go to 20
         t = t + x(i)
         if (mod(i, 3) .eq. 0) t = t - 0.7
   20 continue
c$    LOOP SCATTER RING
      do 30 i = n, 1, -3
   30 p = p * (1 + 1e-6*x(i))
      print *, s, t, p, y(n), i
      end
