c     The outer loop's direction is unknown, so nothing bounds where in
c     a column the vector starts.
c     grids: 1x1 1x2 2x3
      program starts
      integer a(0:9,9), step, i, j
      common /all/ step, a
      step = 2
      do 10 j = 1, 9
      do 10 i = 0, 9
   10 a(i,j) = 18*i + 23*j
      do 30 i = 9, 1, -step
c$    LOOP SCATTER COLWISE
         do 20 j = 1, 9
   20    call raise(10 - i, j, a(i,j))
   30 continue
      print '(10i6)', a
      end

      subroutine raise(n, by, x)
      integer n, by, x(*), i
      do 10 i = 1, n
   10 x(i) = 2*x(i) + by
      end
