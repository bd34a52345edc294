      program wrong
      real field(8,8), v(8), w(8)
      logical found
c$    SINGLECOPY field(SPLIT RING), v(SPILT RING)
c$    SINGELCOPY w(SPLIT RING)
c$    MULTICOPY feild(*, SPLIT RING), w, s(SPLIT RING)
c$oxy SHARE w
c$    LOOP SPLIT ROWWISE REDUCE(SUM: found)
      do 10 i = 1, 8
   10 found = found .or. v(i) .gt. 0
c$    LOOP SPLIT ROWWISE
      do 20 i = 1, 8
c$    LOOP SCATTER RING
         do 20 j = 1, 8
   20 field(i,j) = 0
c$    LOOP SPLIT
      do 30 i = 1, 8
   30 v(i) = 0
c$    LOOP ON v(i) INDEPENDANT
      do 40 i = 1, 8
   40 v(i) = 0
c$    COPY
      do 50 i = 1, 8
   50 v(i) = 2*w(i)
      go to 60
c$    START ON v(1)
   60 v(1) = 1
c$    END ON
c$    BROADCAST v(1:nn)
c$    END PARBLOCK
c$    START PARBLOCK
      do 70 i = 1, 8
c$    END PARBLOCK
   70 continue
c$    START ON v(2)
      end
