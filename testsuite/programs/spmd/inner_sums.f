c     Reductions of inner LOOPs that the same outer iteration goes on
c     to use: two in a row, one into an element, and one under a plain DO.
c     expect: shared
c     stats: messages <= 60
      program sums
      integer n, m
      parameter (n = 37, m = 150)
      integer a(n,m), b(n,m), y(m), z(m), i, j, s, t, low, check
c$    SINGLECOPY a(SCATTER ROWWISE, SCATTER COLWISE), y(SCATTER COLWISE)
c$    SINGLECOPY b(SPLIT ROWWISE, *)
      do 20 j = 1, m
         do 10 i = 1, n
            a(i,j) = mod(7*i*i + 3*j + i*j, 41)
            b(i,j) = mod(i + 5*j*j, 13)
   10    continue
   20 continue
      check = 0
c$    LOOP SCATTER COLWISE REDUCE(SUM: check)
      do 60 j = m, 1, -1
         s = j
         t = 2*j
c$       LOOP SCATTER ROWWISE
         do 30 i = 1, n
            s = s + a(i,j)
   30    continue
         low = 1000000
c$       LOOP SCATTER ROWWISE
         do 40 i = 1, n
            a(i,j) = mod(a(i,j)*s + t, 97)
            low = min(low, a(i,j) + i)
   40    continue
         check = check + low*t
   60 continue
c$    LOOP SCATTER COLWISE
      do 80 j = 1, m
         y(j) = 1
c$       LOOP SCATTER ROWWISE REDUCE(SUM: y)
         do 70 i = 1, n
            y(j) = y(j) + i*a(i,j)
   70    continue
   80 continue
      do 100 j = 1, m
         s = 0
c$       LOOP SPLIT ROWWISE
         do 90 i = 1, n
            s = s + b(i,j)
   90    continue
         z(j) = s
  100 continue
      write (*, '(10i7)') check, y, z
      end
