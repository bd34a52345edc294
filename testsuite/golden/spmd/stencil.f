c     A regular nest with a halo and a reduction.
      program smooth
      real u(64,64), v(64,64), change
c$    SINGLECOPY u(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY v(SPLIT ROWWISE, SPLIT COLWISE)
      change = 0
c$    LOOP SPLIT COLWISE
      do 20 j = 2, 63
c$       LOOP SPLIT ROWWISE
         do 10 i = 2, 63
            v(i,j) = u(i-1,j) + u(i,j+1)
            change = max(change, v(i,j))
   10    continue
   20 continue
      print *, change, v(2,2)
      end
