c     The subscripts of iterations past the exit would take for ever to find.
c     grids: 1x2 2x2
      program past
      integer mark(11), last
c$    SINGLECOPY mark(SCATTER RING)
      last = 3
      do 10 i = 1, 11
   10 mark(i) = i
c$    LOOP SPLIT RING
      do 30 i = 1, 11
         k = 37*i
         if (i .eq. last) go to 40
         do 20 j = 1, max(0, min(1, i - last))*2000000000
         do 20 l = 1, j
   20    k = mod(k*l + 1, 1009)
   30 mark(1 + mod(k, 11)) = k + mark(i)
   40 print *, mark
      end
