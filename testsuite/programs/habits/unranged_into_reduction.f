c     grids: 1x1 1x3 2x2
c     A subscript from a real runs on into the scalar that the loop sums into.
      program m
      integer w,s,a(6),c(6)
      real y(6)
      common /g/ w(4),s
c$    SINGLECOPY a(SPLIT RING),c(SPLIT RING)
      do j=1,6
      y(j)=1
      a(j)=j
      end do
      y(6)=5
      s=0
c$    LOOP SPLIT RING
      do j=1,6
      k=y(j)
      c(j)=w(k)
      s=s+a(j)
      end do
      print '(7i4)',c,s
      end
