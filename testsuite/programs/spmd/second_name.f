c     EQUIVALENCE gives an array, and a scalar, a second name of the
c     same shape. Iterations depend on one another through both.
c     grids: 1x1 1x3 2x2
      program second
      parameter (n = 12)
      integer a(n), b(0:n-1), c(n)
      equivalence (a, b), (k, l)
      data a /n*3/
c$    LOOP SPLIT RING
      do 20 i = 2, n
         do 10 j = 1, n - 2
            b(j) = j
            b(i-1) = b(i-1) + a(j)
   10    continue
   20 continue
      k = 1
c$    LOOP SCATTER RING
      do 30 i = 1, n
         c(i) = k
         l = 2*i
   30 continue
      print '(12i5)', a, c, k
      end
