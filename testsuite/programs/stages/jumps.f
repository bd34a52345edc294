c     Generators that are jumped ahead, in loops that do little else:
c     Schrage's two forms, a mask, a wrap, a dropped sign, reals, three
c     seeds at once, a seed that starts out of range, and the library's.
c     expect: shared
c     stats: shared_iterations >= 35900
      program jumps
      implicit double precision (a-h,o-z)
      parameter (n = 4000)
      dimension x(n), u(700)
c$    SINGLECOPY x(SCATTER(3) RING)
      integer*8 big
      integer key(8)
      common /three/ i1, i2, i3
      data key /8*7/
      k = 42
c$    LOOP SCATTER(3) RING
      do 10 i = 1, n
   10 x(i) = park(k) + miller(k)
      print '(i12,f22.9)', k, x(n-1)
      m = 3
c$    LOOP SPLIT RING
      do 20 i = 1, n
      do 20 j = 1, m
         k = iand(1103515245*k + 12345, 2147483647)
   20 x(i) = k
      print '(i12,f22.9)', k, x(n-1)
      big = -5
c$    LOOP SCATTER RING
      do 30 i = n, 1, -1
         big = big*6364136223846793005_8 + 1
         k = 69069*k + 1
   30 x(i) = ishft(big, -40) + k
      print '(i22,i12,f22.9)', big, k, x(2)
      k = 1
c$    LOOP SPLIT RING
      do 40 i = 1, n
         k = 65539*k
         if (k .lt. 0) k = k + 2147483647 + 1
   40 x(i) = k
      print '(i12,f22.9)', k, x(n-1)
      seed = 123457
c$    LOOP SPLIT RING
      do 50 i = 1, n
         seed = dmod(16807d0*seed, 2147483647d0)
   50 x(i) = seed
      print '(2f22.9)', seed, x(n-1)
      i1 = 1000000
      i2 = 2
      i3 = 3
      in = 0
c$    LOOP SPLIT RING
      do 60 i = 1, n
   60 if (hill()**2 + hill()**2 .lt. 1) in = in + 1
      print '(4i8)', in, i1, i2, i3
      call random_seed(put=key)
c$    LOOP SPLIT RING
      do 70 i = 1, n
   70 call random_number(x(i))
c$    LOOP SCATTER RING
      do 80 i = 1, n
         call random_number(u)
   80 x(i) = x(i) + u(1 + mod(i,700))
c$    LOOP SCATTER RING
      do 90 i = 1, n
   90 x(i) = x(i) + rand()
      call random_number(y)
      print '(4f13.9)', x(1), x(n-1), y, rand()
      end

      double precision function park(idum)
      k = idum/127773
      idum = 16807*(idum - k*127773) - 2836*k
      if (idum .lt. 0) idum = idum + 2147483647
      park = idum/2147483647d0
      end

      function miller(iseed)
      itest = 48271*mod(iseed, 44488) - 3399*(iseed/44488)
      if (itest .gt. 0) then
         iseed = itest
      else
         iseed = itest + 2147483647
      end if
      miller = iseed
      end

      double precision function hill()
      common /three/ i1, i2, i3
      i1 = mod(171*i1, 30269)
      i2 = mod(172*i2, 30307)
      i3 = mod(170*i3, 30323)
      hill = mod(i1/30269d0 + i2/30307d0 + i3/30323d0, 1d0)
      end
