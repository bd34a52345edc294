c     Histograms that count in reals. Counts that start from a fraction,
c     or near the end of the whole numbers, round as they do serially.
c     expect: shared
c     stats: bytes <= 20000
      program bins
      implicit double precision (a-h,o-z)
      parameter (n = 30011, m = 12)
      dimension h(0:m), g(0:m), f(0:m)
c$    SINGLECOPY g(SPLIT RING)
c$    MULTICOPY f(SCATTER COLWISE)
      data h /0d0, -0d0, 0.1d0, -700.3d0, -900d0, 9007199254740000d0,
     &   4503599627370000.5d0, 1d-30, 1d30, -9007199254740996d0,
     &   9007199254740994d0, 5d0, -0d0/
      do 10 k = 0, m
         g(k) = h(k)
   10 f(k) = h(k)
      do 30 ipass = 1, 2
c$    LOOP SPLIT RING
      do 20 i = 1, n
         k = int(m*abs(sin(1d0*i)))
         h(k) = h(k) + 1
         g(k) = 1d0 + g(k)
         if (mod(i, 3) .eq. 0) f(k) = f(k) + 1d0
   20 continue
   30 continue
      write (*, '(3z17.16)') (h(k), g(k), f(k), k = 0, m)
      end
