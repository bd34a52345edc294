c     The symbol handler leaves out a test of real values, so it reports
c     writes that may not happen. Those elements must keep their values.
c     expect: shared
      program maybe
      parameter (n = 23)
      real a(n), b(n)
      integer ix(n)
c$    SINGLECOPY a(SPLIT RING), b(SCATTER RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         a(i) = 100 + i
         b(i) = mod(7*i, 5)
         ix(i) = 1 + mod(5*i*i, n)
   10 continue
c$    LOOP SCATTER RING
      do 20 i = 1, n
         if (b(i) .gt. 2.5) a(ix(i)) = i
   20 continue
      print '(12f6.0)', a
      end
