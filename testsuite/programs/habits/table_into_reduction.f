c     grids: 1x1 1x3 2x2
c     A read runs on from a table into the scalar that the loop sums into.
      program m
      integer w,s,a(6),c(6)
      common /g/ w(4),s
c$    SINGLECOPY a(SPLIT RING),c(SPLIT RING)
      do j=1,6
      a(j)=j
      end do
      s=0
c$    LOOP SPLIT RING
      do j=1,5
      c(j)=w(j)
      s=s+a(j)
      end do
      print '(7i4)',c(5),s
      end
