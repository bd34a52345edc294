c     grids: 1x1 1x3 2x2
c     A loop that runs in levels gives up. An element that a PE wrote
c     and then handed on must get its old value back too.
      program m
      integer a(6),b(6),ix(6)
      real y(6)
      common /f/ a,b
c$    SINGLECOPY a(SPLIT RING),b(SPLIT RING)
      do j=1,6
      y(j)=j
      a(j)=1
      b(j)=0
      end do
      y(2)=4
      y(6)=7
c$    LOOP SPLIT RING
      do j=1,6
      k=y(j)
      a(k)=2*a(k)+j
      end do
      print '(12i4)',a,b
      end
