c     The loop round the shared one reads the diagonal. No PE needs the
c     whole matrix for that.
c     expect: shared
c     stats: bytes <= 200000
      program back
      integer n, i, j, k
      parameter (n = 200)
      double precision a(n,n), x(n), t
c$    SINGLECOPY a(*, SCATTER RING)
c$    LOOP SCATTER RING
      do 10 j = 1, n
      do 10 i = 1, n
   10 a(i,j) = mod(i*j + i, 7) + 900*(1/(1 + abs(i - j)))
      do 30 k = n, 1, -1
         t = 0
c$    LOOP SCATTER RING REDUCE(SUM: t)
         do 20 j = k+1, n
   20    t = t + a(k,j)*x(j)
         x(k) = (k - t) / a(k,k)
   30 continue
      write (*, '(2f12.8)') x(1), x(n/2)
      end
