c     Sums over a matrix that is cut both ways, one of them round robin.
c     expect: shared
      program blocks
      parameter (n = 211, m = 157)
      double precision a(n,m), row(n), s
c$    SINGLECOPY a(SPLIT ROWWISE, SCATTER COLWISE)
      do 10 j = 1, m
      do 10 i = 1, n
   10 a(i,j) = (-1)**(i+j) * 10d0**mod(i*j, 9) / (i + j)
      do 20 i = 1, n
   20 row(i) = 0
      s = 0
c$    LOOP SCATTER COLWISE
      do 40 j = 1, m
c$    LOOP SPLIT ROWWISE
         do 30 i = 1, n
            row(i) = row(i) + a(i,j)
            s = s + a(i,j)
   30    continue
   40 continue
      write (*, '(1p3e26.17)') s, row(1), row(n/2)
      end
