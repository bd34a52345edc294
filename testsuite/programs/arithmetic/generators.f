c     Generators modulo a power of two, whose loops are split: with a
c     saved mask, with an increment, wrapping round, with a mask that is
c     not of low bits, and with a seed that the loop overwrites.
c     flags: -O2
      program steps
      integer k(300), seed
      integer*8 long
      double precision y(300)
      long = 314159265
      do 10 n = 127, 300, 33
         call fill(n, long, y)
   10 print *, long, y(1), y(33), y(n-1), y(n)
      seed = 7
      do 30 mask = 65534, 65535
         do 20 i = -20, 279
            seed = iand(12345 + 1103515245*seed, mask)
   20    k(i+21) = seed + i
   30 print *, i, seed, k(1), k(32), k(289), k(300)
      call wrap(300, seed, k)
      print *, seed, k(1), k(64), k(300)
      call wrap(300, k(70), k)
      print *, k(69), k(70), k(71), k(300)
      end

      subroutine fill(n, seed, y)
      integer*8 seed, own, mask
      double precision y(*)
      save mask
      data mask /70368744177663_8/
      own = seed
      do 10 i = 1, n
         own = iand(own*1220703125, mask)
   10 y(i) = own*0.5d0**46
      seed = own
      end

      subroutine wrap(n, seed, k)
      integer seed, k(n)
      do 10 i = 1, n
         seed = seed*69069 + 1
   10 k(i) = seed/3
      end
