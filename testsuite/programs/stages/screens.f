c     Searches for the few best, whose work logs only what passes the
c     threshold that its chunk started from: in a routine, with a jump
c     past the insertion, with a threshold that slips back, and with one
c     that is not a number.
c     expect: shared
c     stats: shared_iterations >= 1200
      program best
      implicit double precision (a-h,o-z)
      parameter (m = 20, n = 600)
      common /field/ z(m,n), beyond
      dimension top(4), low(0:3), bar(2)
      integer at(4)
      seed = 271828183
      call fill(z, m, n, seed)
      call peaks(z, m, n, top, at, 4)
      print *, seed, top, at
      do 10 k = 0, 3
   10 low(k) = 9999
      total = 0
c$    LOOP SCATTER RING
      do 30 j = 1, n
         total = total + z(1,j)
         next = 9999*z(2,j)
         if (next .ge. low(3)) go to 30
         low(3) = next
         do 20 k = 3, 1, -1
            if (low(k-1) .le. low(k)) go to 30
            low(k) = low(k-1)
   20    low(k-1) = next
   30 continue
      print *, total, low
      do 50 lap = 1, 2
         bar(1) = 0.5d0
         bar(2) = 0
c$       LOOP SPLIT RING
         do 40 j = 1, n
         do 40 i = 1, m
            if (z(i,j) .gt. bar(1)) then
               bar(2) = bar(2) + i*j
               bar(1) = z(i,j)
               if (j .gt. 99 .and. j .lt. 500) bar(1) = 0.99d0*z(i,j)
               if (lap .gt. 1 .and. j .gt. 9) bar(1) = sqrt(-bar(1))
            end if
   40    continue
   50 print *, bar(2)
      end

      subroutine fill(z, m, n, seed)
      double precision z(m,n), seed, own
c$    LOOP SPLIT RING
      do 10 j = 1, n
         own = seed
         call line(m, own, z(1,j))
   10 seed = mod(seed*48271, 2147483647d0)
      end

      subroutine line(m, seed, y)
      double precision seed, y(*)
      do 10 i = 1, m
         seed = mod(seed*16807, 2147483647d0)
   10 y(i) = seed/2147483647
      end

      subroutine peaks(z, m, n, top, at, most)
      double precision z(m,n), top(most)
      integer at(most)
      found = 0
      top(most) = 0
c$    LOOP SPLIT RING
      do 20 j = 1, n
      do 20 i = 1, m
         if (found .lt. most .or. z(i,j) .gt. top(most)) then
            found = min(found + 1, real(most))
            do 10 k = int(found), 2, -1
               if (top(k-1) .ge. z(i,j)) go to 15
               top(k) = top(k-1)
   10       at(k) = at(k-1)
   15       top(k) = z(i,j)
            at(k) = 1000*j + i
         end if
   20 continue
      end
