c     Sums in loops whose PEs do not run their iterations in serial
c     order: a pipeline, levels, and a nest that is undone.
c     expect: shared
      program order
      parameter (n = 120, m = 400)
      real u(n,n), v(n,n), x(m), row(n), change, s, c(8), t(8)
      integer prev(m)
      common /two/ c, t
c$    SINGLECOPY u(*, SPLIT RING), x(SPLIT RING)
c$    SINGLECOPY v(SPLIT ROWWISE, SPLIT COLWISE)
      do 10 j = 1, n
         row(j) = 0
      do 10 i = 1, n
         u(i,j) = 10.0**mod(i + j, 3) / (i + j)
   10 v(i,j) = u(i,j)
      change = 0
c$    LOOP SPLIT RING
      do 20 j = 2, n - 1
      do 20 i = 2, n - 1
         d = (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))/4 - u(i,j)
         u(i,j) = u(i,j) + d
         row(i) = row(i) + d
   20 change = change + d*d
      print *, change, row(2), row(60)
c$    LOOP SPLIT COLWISE
      do 40 j = 2, n - 1
c$    LOOP SPLIT ROWWISE
         do 30 i = 2, n - 1
            d = (v(i-1,j) + v(i+1,j) + v(i,j-1) + v(i,j+1))/4 - v(i,j)
            v(i,j) = v(i,j) + d
   30    change = change + abs(d)
   40 continue
      print *, change
      do 50 i = 1, m
         prev(i) = 1 + mod(i*i, max(i - 1, 1))
   50 x(i) = 1.0 / i
      s = 0
c$    LOOP SPLIT RING
      do 60 i = 2, m
         x(i) = x(i) + x(prev(i)) / 3
   60 s = s + x(i)
      print *, s
      do 80 last = 8, 12, 4
c$    LOOP SPLIT RING
         do 70 i = 1, m
            k = 1 + int(last * (i - 0.5) / m)
            c(k) = c(k) + x(i)
            s = s + x(i)
   70    continue
         print *, s, c, t
   80 continue
      end
