c     Two sums with cheap terms, in a loop with a directive and in one
c     without.
      parameter (n = 1000000)
      double precision x(n), y(n), s, t
c$    SINGLECOPY x(SPLIT RING), y(SPLIT RING)
      do 10 i = 1, n
         x(i) = 1d0 / i
   10 y(i) = 0
      do 40 k = 1, 200
         s = 0
c$    LOOP SPLIT RING
         do 20 i = 1, n
   20    s = s + x(i)*y(i)
         t = 0
         do 30 i = 1, n
            y(i) = y(i) + x(i)/(1 + s)
   30    t = t + y(i)**2
   40 continue
      print *, s, t
      end
