c     Dummies that start just outside their arrays, and touch only what
c     lies inside.
c     grids: 1x1 1x2 1x3 2x2
      program outside
      parameter (n = 32)
      integer p(n), a(n), b(n,n), s
c$    SINGLECOPY p(SPLIT RING), a(SPLIT RING), b(*,SPLIT RING)
      do 10 i = 1, n
   10 p(i) = -i
      k = 0
      call ramp(a(k), n)
      call plane(b(1,k), n, a(k))
      call backwards(a(n+1-k), n, s)
      print *, p(n), a(1), a(n), b(n,n), s
      end

      subroutine ramp(x, n)
      integer x(0:n)
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 x(i) = i*i
      end

      subroutine plane(y, n, x)
      integer y(n,0:n), x(0:*)
c$    LOOP SPLIT RING
      do 20 j = 1, n
         do 10 i = 1, n
   10    y(i,j) = x(i) + j
   20 continue
      end

      subroutine backwards(x, n, s)
      integer x(*), s
      s = 0
c$    LOOP SCATTER RING
      do 10 i = 1, n
   10 s = s + i*x(1-i)
      end
