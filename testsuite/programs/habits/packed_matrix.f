c     A SCATTER matrix that is large enough to be stored piece by piece,
c     swept as one long column.
c     grids: 1x1 1x3
      program packed
      parameter (m = 3, n = 11200001)
      integer*8 a(m,n), s
c$    SINGLECOPY a(*,SCATTER RING)
c$    LOOP SCATTER RING
      do 20 j = 1, n
         do 10 i = 1, m
   10    a(i,j) = mod(j, 1009) + i
   20 continue
      s = 0
      do 30 k = 1, 100
         a(k+1,1) = a(k+1,1) + a(k,1)
   30 s = s + a(0,k+1)
      print *, s, a(2,34)
      end
