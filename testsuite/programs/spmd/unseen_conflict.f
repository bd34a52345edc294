c     Iterations conflict in an array that the symbol handler cannot
c     report, while it does report another.
c     grids: 1x1 1x2 1x3 2x2
      program unseen
      parameter (n = 6)
      integer c(0:n), p(n), q(n)
      common c
c$    SINGLECOPY q(SPLIT RING)
      data p /2, 5, 1, 6, 3, 4/, q /1, 2, 3, 4, 5, 6/
c$    LOOP SPLIT RING
      do 10 i = 1, n
         c(i) = 10*q(p(i))
         if (look(2) .gt. i) c(i) = c(i) + 100
         c(n-i) = i
   10 continue
      print '(7i5)', c
      end

      function look(k)
      integer c(0:6)
      common c
      m = c(k)
      look = 4
      end
