c     Every form of update keeps its order: chains, mixed kinds, complex
c     values, products and quotients, under tests and in falling loops.
c     expect: shared
      program forms
      parameter (n = 2503)
      real x(n), y(n), s, t, u, p, v, e
      double precision d(n), w, q
      complex z, zp
      double complex zz, zq
c$    SINGLECOPY x(SPLIT RING), y(SCATTER RING), d(SCATTER(7) RING)
      do 10 i = 1, n
         x(i) = (-1)**i * 10.0**mod(i, 5) / i
         y(i) = 1 + 0.01*(-1)**mod(i/3, 2) / (1 + mod(i, 17))
   10 d(i) = 1d0 / (3 + mod(i*i, 89))
      s = 0.1
      t = 0.2
      u = 0.3
      w = 0.4
      v = 0
      z = (1, 2)
      zz = (3, 4)
c$    LOOP SPLIT RING
      do 20 i = 1, n
         s = s + x(i) - y(i)
         t = d(i) + t + 1d7*d(i) - 1d7*d(i)
         if (x(i) .gt. 0) u = u - x(i)
         if (mod(i, 3) .eq. 0) u = y(i) + u
         w = real(w + d(i)) + x(i)
         v = v + d(i)
         z = z + cmplx(x(i), y(i)) - x(i)/3
         zz = zz + cmplx(y(i), x(i))
   20 continue
      print *, s, t, u, w, v, z, zz
      p = 1
      q = 1
      zp = (1, 0)
      zq = (0, 1)
c$    LOOP SCATTER RING
      do 30 i = n, 1, -1
         p = p * y(i) / (1 + x(i)*1e-6)
         q = y(i) * q
         zp = zp * cmplx(y(i), 0.001*y(i))
         zq = zq / dcmplx(0.01d0*d(i), y(i)) * y(i)
         s = s + y(i)
   30 continue
      print *, p, q, zp, zq, s
      do 60 m = -3, 5, 4
         e = 0
c$    LOOP SCATTER(7) RING
         do 50 i = merge(n, 1, m .lt. 0), merge(1, n, m .lt. 0), m
            k = 0
   40       k = k + 1
            e = e + real(d(i)) / k
            if (k .lt. mod(i, 4)) go to 40
            do 45 j = 1, mod(i, 40), m + 4
   45       e = e - 0.37 / j
            e = e + j
   50    continue
         print *, e, i
   60 continue
      end
