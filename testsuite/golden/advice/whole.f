c     A search that every PE runs, in every sweep.
      parameter (n = 500000)
      dimension x(n)
c$    SINGLECOPY x(SPLIT RING)
      do 30 it = 1, 100
c$    LOOP SPLIT RING
         do 10 i = 1, n
   10    x(i) = cos(x(i) + i)
         do 20 i = 1, n
            if (x(i) .gt. 0.9999) goto 30
   20    continue
   30 continue
      print *, i
      end
