c     SPLIT on a triangle.
      parameter (n = 2000)
      dimension a(n,n)
c$    SINGLECOPY a(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 20 j = 1, n
         do 10 i = 1, j
   10    a(i,j) = sin(real(i*j))
   20 continue
      print *, a(1,1)
      end
