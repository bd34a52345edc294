c     expect: shared
c     Butterflies leave a column in every iteration or in none, by its
c     length. Under a test of the data, they leave only late columns.
      program alike
      parameter (n = 12)
      integer a(n,n+1)
c$    SINGLECOPY a(*, SPLIT RING)
      do 90 len = 8, 12, 4
c$      LOOP SPLIT RING
        do 10 j = 1, n + 1
        do 10 i = 1, n
   10     a(i,j) = i + 100*j
c$      LOOP SPLIT RING
        do 20 j = 1, n
   20     call fly(len, a(1,j))
        print '(12i6)', a
c$      LOOP SPLIT RING
        do 30 j = 1, n
          a(1,j) = 3*a(1,j)
   30     if (mod(j,3) .eq. 0) call fly(len, a(1,j))
        print '(12i6)', a
   90 continue
      end

      subroutine fly(n, x)
      integer x(n)
      m = 1
   10 do 20 i = 1, n, 2*m
      do 20 k = 0, m - 1
        x(i+k) = mod(x(i+k) + 2*x(i+m+k), 1009)
   20   x(i+m+k) = mod(x(i+k) + 3*x(i+m+k), 1009)
      m = 2*m
      if (m .lt. n) go to 10
      end
