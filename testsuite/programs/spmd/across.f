c     Recurrences along a distributed inner loop, which run as a
c     pipeline in strips of the outer one, shared out or not.
c     expect: shared
      program across
      integer n, m
      parameter (n = 45, m = 70)
      integer a(n,m), b(n,m), i, j, s
c$    SINGLECOPY a(SPLIT ROWWISE, SCATTER COLWISE), b(SPLIT RING, *)
      do 20 j = 1, m
         do 10 i = 1, n
            a(i,j) = mod(i*i + 7*j, 31)
            b(i,j) = mod(i*j, 17)
   10    continue
   20 continue
c$    LOOP SCATTER COLWISE
      do 40 j = 1, m
c$       LOOP SPLIT ROWWISE
         do 30 i = n - 2, 1, -1
            a(i,j) = mod(a(i,j) + 3*a(i+1,j) + a(i+2,j), 1009)
   30    continue
   40 continue
      do 60 j = 2, m
c$       LOOP SPLIT RING
         do 50 i = 2, n
            b(i,j) = mod(b(i,j) + 2*b(i-1,j) + b(i,j-1) + a(i,j), 997)
   50    continue
   60 continue
      s = 0
      do 80 j = 1, m
         do 70 i = 1, n
            s = s + b(i,j)*(i + j)
   70    continue
   80 continue
      write (*, *) s, a(1,m), b(n,m)
      end
