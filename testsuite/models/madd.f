c     Multiply-adds: on scalars if n is 0, and otherwise on vectors of
c     n elements.
c     Input:  trials n
      program madd
      implicit none
      integer nmax
      parameter (nmax = 50000)
      double precision x(nmax), y(nmax), a, s
      integer trials, n, i, k
      read (*, *) trials, n
      a = 0.5d0
      s = 0
      do 10 i = 1, max(n, 1)
         x(i) = i
         y(i) = 0
   10 continue
      if (n .eq. 0) then
         do 20 k = 1, trials
            s = s*a + 1
   20    continue
      else
         do 40 k = 1, trials
            do 30 i = 1, n
               y(i) = y(i) + a*x(i)
   30       continue
   40    continue
      end if
      print *, s + y(1)
      end
