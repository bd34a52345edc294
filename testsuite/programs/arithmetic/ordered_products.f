c     Products whose parts overflow or underflow in any order but the
c     serial one: real and complex, scalars and arrays, in inner loops.
c     expect: shared
      program prods
      parameter (n = 300, m = 12)
      real a(n), p, q, r(2), s(3), col(m)
      double precision g(m,m), d
      complex z
      integer ix(n)
c$    SINGLECOPY a(SCATTER RING), g(SCATTER ROWWISE, SCATTER COLWISE)
      do 10 i = 1, n
         a(i) = 2.0**(60*(-1)**i) * (1 + mod(i,7)/64.0)
         ix(i) = mod((i-1)/2, 3) + 1
   10 continue
      p = 3
      q = 1
      z = (1, 1)
c$    LOOP SCATTER RING REDUCE(PRODUCT: p, q, z)
      do 20 i = 1, n
         p = p*a(i)
         q = q/a(i)
         if (mod(i,4) .eq. 0) q = 1.01d0*(q*1.5)
         z = z*cmplx(0.0, a(i))
   20 continue
      print *, p, q, z
      r(1) = 1
      r(2) = 1
      do 25 k = 1, 3
   25 s(k) = k
c$    LOOP SCATTER RING
      do 35 i = 1, n
         do 30 k = 1, 2
   30    r(k) = r(k)*a(i)
   35 continue
c$    LOOP SCATTER RING INDEPENDENT
      do 40 i = 1, n
   40 s(ix(i)) = s(ix(i))*a(i)
      print *, r, s
      do 50 j = 1, m
      do 50 i = 1, m
   50 g(i,j) = 1d200**((-1)**i) * (i + j)
      d = 1
c$    LOOP SCATTER COLWISE
      do 70 j = 1, m
         d = d*1d-13
         col(j) = 1
c$       LOOP SCATTER ROWWISE
         do 60 i = 1, m
            d = d*g(i,j)
            col(j) = col(j)*a(i+j)
   60    continue
   70 continue
      print *, d, col
      end
