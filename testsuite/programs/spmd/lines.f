c     expect: shared
c     grids: 1x1 2x2 4x5 7x4 1x9
c     A row's multipliers and a column's pivot row come by broadcasts
c     along the torus, halos reach past the next piece, and every PE
c     then gets the whole matrix.
      program lines
      integer n
      parameter (n = 37)
      integer a(n,n), b(n,n), c(n,n), i, j, k, total
c$    SINGLECOPY a(SCATTER ROWWISE, SCATTER(2) COLWISE)
c$    SINGLECOPY b(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY c(SPLIT ROWWISE, SPLIT COLWISE)
c$    LOOP SCATTER(2) COLWISE
      do 20 j = 1, n
c$    LOOP SCATTER ROWWISE
         do 10 i = 1, n
            a(i,j) = mod(7*i + 3*j*j, 23)
            b(i,j) = i - j
            c(i,j) = 0
   10    continue
   20 continue
      do 50 k = 1, n-1
c$    LOOP SCATTER(2) COLWISE
         do 40 j = k+1, n
c$    LOOP SCATTER ROWWISE
            do 30 i = k+1, n
               a(i,j) = mod(a(i,j) + a(i,k)*a(k,j), 101)
   30       continue
   40    continue
   50 continue
c$    LOOP SPLIT COLWISE
      do 70 j = 2, n-9
c$    LOOP SPLIT ROWWISE
         do 60 i = 12, n
            c(i,j) = b(i-11,j+9) + 3*b(i,j-1) + b(i,1) + a(i,j)
   60    continue
   70 continue
c$    BROADCAST a(1:n,1:n), c(1:n,1:n)
      total = 0
      do 90 j = 1, n
         do 80 i = 1, n
            total = mod(31*total + a(i,j) + abs(c(i,j)), 1000003)
   80    continue
   90 continue
      print '(i8)', total
      end
