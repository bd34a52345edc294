c     expect: shared
c     stats: bytes <= 2000
c     Nothing says that m is at least 1, but w(m-1) must lie within the
c     declared bounds, so each iteration reads only what it has written.
      program floor
      double precision w(0:400), y(60), s
      common /size/ m
c$    SINGLECOPY y(SPLIT RING)
      call setup
c$    LOOP SPLIT RING
      do 20 j = 1, 60
         do 10 i = 0, m
   10    w(i) = i*j
         y(j) = w(m) + w(m-1)
   20 continue
      s = 0
      do 30 j = 1, 60
   30 s = s + y(j)
      print '(f12.1)', s
      end

      subroutine setup
      common /size/ m
      m = 400
      end
