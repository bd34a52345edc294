c     A false INDEPENDENT lets a PE see an old, huge value, which gives
c     the counts of loops or the size of an automatic array. In the last
c     loop only neighbours meet, in a later sweep than the first.
c     expect: shared
c     stderr: stale_sizes.f:22: INDEPENDENT is false: iteration i = 2 reads a(1), which iteration i = 1 wrote
c     stderr: stale_sizes.f:25: INDEPENDENT is false: iteration i = 2 reads b(1), which iteration i = 1 wrote
c     stderr: stale_sizes.f:34: INDEPENDENT is false: iteration i = 3 reads c(2), which iteration i = 2 wrote
      program stales
      parameter (n = 40)
      integer a(0:n), b(0:n), c(n), ix(n)
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING), c(SPLIT RING)
      do 10 i = 1, n
         a(i) = 2000000000
         b(i) = 2000000000
         c(i) = i
   10 ix(i) = i
      a(0) = 3
      b(0) = 4
c     In serial order, each of these elements is small by the time
c     that it is read. On a PE that has no earlier iteration it is
c     not.
c$    LOOP SPLIT RING INDEPENDENT
      do 20 i = 1, n
   20 call counts(a, ix(i))
c$    LOOP SPLIT RING INDEPENDENT
      do 30 i = 1, n
   30 call sizes(b, ix(i))
      print *, a
      print *, b
      do 50 it = 1, 3
         if (it .eq. 2) ix(3) = 2
         c(n) = c(n) + it
c
c$    LOOP SPLIT RING INDEPENDENT
         do 40 i = 1, n
   40    c(ix(i)) = mod(3*c(ix(i)) + i, 101)
   50 continue
      print *, c
      end

      subroutine counts(a, i)
      integer a(0:*)
      k = i
      if (a(i-1) .lt. 0) k = 1
      a(k) = 2 + mod(isum(a(i-1)), 5)
      end

      function isum(n)
      isum = 0
      do 10 j = 1, n
         do 10 l = 1, n
   10 isum = mod(3*isum + j + l, 1009)
      end

      subroutine sizes(b, i)
      integer b(0:*)
      k = i
      if (b(i-1) .lt. 0) k = 1
      b(k) = 2 + mod(last(b(i-1)), 5)
      end

      function last(n)
      integer w(n,50000)
      w(n,50000) = 3*n + 1
      last = w(n,50000)
      end
