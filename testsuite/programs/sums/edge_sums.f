c     Edges add into both their nodes, and a dot product steers the run.
c     expect: shared
      program edges
      parameter (n = 3001, ne = 4*n)
      double precision x(n), f(n), d, s
      integer from(ne), to(ne)
c$    SINGLECOPY x(SPLIT RING), f(SPLIT RING)
      do 10 k = 1, ne
         from(k) = (k + 3) / 4
   10 to(k) = mod(from(k) + mod(k*k, 97), n) + 1
      do 20 i = 1, n
   20 x(i) = 1d0 / (1 + mod(37*i, 101))
      do 70 it = 1, 12
         do 30 i = 1, n
   30    f(i) = 0
c$    LOOP SPLIT RING
         do 40 k = 1, ne
            d = (x(from(k)) - x(to(k))) / 3
            f(from(k)) = f(from(k)) - d
            f(to(k)) = f(to(k)) + d
   40    continue
         s = 0
         do 50 i = 1, n
   50    s = s + f(i)*f(i)
         do 60 i = 1, n
   60    x(i) = x(i) + f(i) / (4 + sqrt(s))
   70 continue
      write (*, '(1p3e26.17)') s, x(1), x(n/2)
      end
