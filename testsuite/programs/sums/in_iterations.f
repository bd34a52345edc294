c     Sums of nests that are reached from an iteration of another.
c     expect: shared
      program nested
      parameter (n = 301, m = 23)
      real a(n,m), norm(m), bins(5), total, all
      do 10 j = 1, m
      do 10 i = 1, n
   10 a(i,j) = (-1)**i * 10.0**mod(i*j, 4) / (i + j)
      total = 0
c$    LOOP SCATTER COLWISE
      do 20 j = 1, m
         call column(n, a(1,j), norm(j), bins)
         total = total + norm(j) + bins(2)
   20 continue
      all = 0
c$    LOOP SPLIT COLWISE
      do 30 j = 1, m
   30 call addup(n, a(1,j), all)
      print *, total, all, norm
      end

      subroutine column(n, x, norm, bins)
      real x(n), norm, bins(5)
      s = 0
      do 10 k = 1, 5
   10 bins(k) = 0
c$    LOOP SPLIT ROWWISE
      do 20 i = 1, n
         s = s + x(i)**2
         do 20 k = 1, 5
   20 bins(k) = bins(k) + x(i)/k
      norm = sqrt(s)
      end

      subroutine addup(n, x, s)
      real x(n)
c$    LOOP SPLIT ROWWISE
      do 10 i = 1, n
   10 s = s + x(i)
      end
