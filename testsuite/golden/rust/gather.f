c     A sum over indirect subscripts, which needs a symbol handler.
      program gather
      parameter (n = 100)
      real x(n)
      integer next(n)
c$    SINGLECOPY x(SPLIT RING)
      read *, next, x
      total = 0
c$    LOOP SPLIT RING REDUCE(SUM: total)
      do 10 i = 1, n
   10 total = total + x(i)*x(next(i))
      print *, total
      end
