c     REDUCE, alone or after LOOP, permits any order. So no term travels,
c     as all would on these scattered arrays.
c     expect: shared
c     stats: bytes <= 4000
      program anyord
      parameter (n = 4000)
      double precision x(n), s, t, u, bins(4)
c$    SINGLECOPY x(SCATTER RING)
      do 10 i = 1, n
   10 x(i) = mod(i*i, 17)
      s = 0
      t = 0
      u = 0
      do 15 k = 1, 4
   15 bins(k) = 0
c$    REDUCE(SUM: s)
      do 20 i = 1, n
   20 s = s + x(i)
c$    REDUCE(SUM: t) REDUCE(SUM: bins)
c$    LOOP SCATTER RING
      do 30 i = 1, n
         t = t - x(i)
         do 30 k = 1, 4
   30 bins(k) = bins(k) + k*x(i)
c$    REDUCE(SUM: u)
      do 50 k = 1, 2
         print *, k
c$    LOOP SCATTER RING
         do 40 i = 1, n
   40    u = u + x(i)
   50 continue
      print *, s, t, u, bins
      end
