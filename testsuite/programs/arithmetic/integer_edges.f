c     Integers wrap, in subscripts too, and constants that are out of
c     range leave the rest of the program alone.
c     flags: -O0
c     flags: -O3
      program edges
      integer t(0:96), seed
      integer*8 k, last
      do 10 i = 0, 96
   10 t(i) = 0
      seed = 12345
      do 20 i = 1, 1000
         seed = iand(seed*69069 + 1, 2147483647)
         j = seed*65539
         iq = j / 97
         if (j .lt. 0) go to 20
         t(seed*65539 - iq*97) = t(seed*65539 - iq*97) + i
   20 continue
      print *, seed, t(0), t(50), t(96)
      m = -1
      print *, seed / m, mod(seed, m), mod(-seed, 7 + m)
      x = 3e9
      if (x - int(x) .gt. 5e9) print *, x - int(x)
      last = huge(last) - 1
      n = 0
      do 30 k = last - 2, last
   30 n = n + 1
      print *, n, k
      end
