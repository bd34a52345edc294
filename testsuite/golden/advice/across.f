c     The loop over rows is shared out, and the columns are cut.
      parameter (n = 900)
      dimension a(n,n)
c$    SINGLECOPY a(*, SPLIT RING)
      do 30 it = 1, 100
c$    LOOP SPLIT RING
         do 20 i = 1, n
            do 10 j = 1, n
   10       a(i,j) = a(i,j)/2 + j
   20    continue
   30 continue
      print *, a(1,1)
      end
