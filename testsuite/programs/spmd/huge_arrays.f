c     Distributed arrays past 2 GiB, one with more than 2**31 elements.
c     The loops take long steps, so that little memory is touched.
c     expect: shared
c     flags: -O2
c     flags: -O0 --check
c     grids: 1x1 1x2 2x2
      program huge
      integer*8 n, far, i, s, at(30)
      parameter (n = 3000000000_8, far = 100000000, m = 20000)
      integer*1 a(n)
      double precision b(m,m), t
      common /big/ b
c$    SINGLECOPY a(SPLIT RING), b(SPLIT ROWWISE, SCATTER COLWISE)
c$    LOOP SPLIT RING
      do 10 i = far, n, far
         a(i) = i/far
   10 continue
c$    LOOP SCATTER COLWISE
      do 30 k = 2, m, 1111
c$       LOOP SPLIT ROWWISE
         do 20 j = 2, m, 1111
            b(j,k) = j + 3*k
   20    continue
   30 continue
      do 40 j = 1, 30
         at(j) = far*(1 + mod(7*j, 30))
   40 continue
      s = 0
c$    LOOP SPLIT RING REDUCE(SUM: s)
      do 50 j = 1, 30
         s = s + j*a(at(j)) + a(n + far - j*far)*j*j
   50 continue
      t = 0
c$    LOOP SPLIT RING REDUCE(SUM: t)
      do 60 j = 2, m, 1111
         t = t + b(j,m+2-j)*j
   60 continue
      print *, s, t, a(n), b(m,m)
      end
