c     Sums of inner LOOPs, by themselves and in batches, beside sums of
c     the outer loop.
c     expect: shared
      program inner
      parameter (n = 150, m = 131)
      real a(n,m), b(n,m), u(n), f, g, total, big, col(m), w(n)
c$    SINGLECOPY a(SCATTER ROWWISE, SCATTER COLWISE)
c$    SINGLECOPY b(SPLIT ROWWISE, SPLIT COLWISE), w(SCATTER ROWWISE)
      do 10 j = 1, m
      do 10 i = 1, n
         a(i,j) = (-1)**(i+j) * 10.0**mod(i*j, 4) / (i + j)
   10 b(i,j) = a(i,j) + 1.0 / i
      do 20 i = 1, n
         w(i) = 0
   20 u(i) = 1.0 / (1 + mod(i, 7))
c$    LOOP SCATTER COLWISE
      do 50 j = 1, m
         f = 0.5
         f = f + j
c$    LOOP SCATTER ROWWISE
         do 30 i = 1, n
   30    f = f + u(i)*a(i,j)
c$    LOOP SCATTER ROWWISE
         do 40 i = 1, n
   40    a(i,j) = a(i,j) - 0.001*f*u(i)
   50 continue
c$    LOOP SPLIT COLWISE
      do 70 j = 1, m
         col(j) = 0
c$    LOOP SPLIT ROWWISE
         do 60 i = n, j, -1
   60    col(j) = col(j) + b(i,j)*u(i)
   70 continue
      total = 0
c$    LOOP SPLIT COLWISE
      do 100 j = 1, m
         g = 0
         big = 0
         total = total + j
c$    LOOP SPLIT ROWWISE
         do 80 i = 1, n
            g = g + b(i,j)
            big = max(big, b(i,j))
            total = total + b(i,j)**2
   80    continue
         total = total - g*big
  100 continue
c$    LOOP SCATTER COLWISE
      do 120 j = 1, m
c$    LOOP SCATTER ROWWISE
         do 110 i = 1, n
  110    w(i) = w(i) + a(i,j)*u(j)
  120 continue
      s = 0
      do 140 j = 1, m
c$    LOOP SCATTER ROWWISE
         do 130 i = 1, n
  130    s = s + a(i,7)*j
  140 continue
      print *, a(1,1), a(77,50), a(n,m), col(1), col(60), col(m)
      print *, total, w(1), w(2), w(75), w(n), s
      end
