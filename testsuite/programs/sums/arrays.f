c     Sums and products into arrays of every class, directly and through
c     index arrays.
c     expect: shared
      program arrays
      parameter (n = 997, ne = 5*n)
      real x(n), f(n), g(n), h(n), r(n), p(11), e
      double precision d(ne)
      complex z(0:30)
      integer from(ne), to(ne)
c$    SINGLECOPY x(SPLIT RING), f(SCATTER(5) RING), r(SPLIT ROWWISE)
c$    MULTICOPY g(SPLIT RING)
      do 10 k = 1, ne
         from(k) = (k + 4) / 5
         d(k) = 1d0 / (1 + mod(k, 13))
   10 to(k) = mod(from(k) + mod(k*k, 61), n) + 1
      do 20 i = 1, n
         x(i) = 10.0**mod(i, 3) / (1 + mod(37*i, 101))
         f(i) = 1
         g(i) = 2
         h(i) = 3
   20 r(i) = 4
      do 25 i = 1, 11
   25 p(i) = 1
      do 26 i = 0, 30
   26 z(i) = 0
      e = 0
      do 50 it = 1, 2
c$    LOOP SPLIT RING
         do 30 k = 1, ne
            t = (x(from(k)) - x(to(k))) / 3
            f(from(k)) = f(from(k)) - t
            f(to(k)) = f(to(k)) + t
            g(to(k)) = g(to(k)) + t + d(k) - d(k)/3
            h(from(k)) = h(from(k)) + t
            h(to(k)) = h(to(k)) - t/7
            r(to(k)) = r(to(k)) + t
            p(1 + mod(k, 11)) = p(1 + mod(k, 11)) * (1 + t*1e-4)
            z(mod(k, 31)) = z(mod(k, 31)) + cmplx(t, 1/(t + 200))
            e = e + t*t
   30    continue
c$    LOOP SCATTER COLWISE
         do 40 j = 1, 37
            do 35 i = n, 1, -3
               r(i) = r(i) + x(i)/j
   35       h(n + 1 - i) = h(n + 1 - i) + x(j)
            do 36 i = 1, 100
   36       g(j + 2*i) = g(j + 2*i) + x(i)*x(j)
   40    continue
   50 continue
      print *, e, p, z(0), z(17)
      print *, (f(i), g(i), h(i), r(i), i = 1, n, 83)
      end
