c     grids: 1x1 1x3 2x2
c     A vector that starts at an index array's value runs out of the last
c     column, into the next member.
      program m
      integer a(4,6),b(4,6),ix(6)
      common /f/ a,b
c$    SINGLECOPY a(*,SPLIT RING),b(*,SPLIT RING)
      do j=1,6
      ix(j)=1
      do i=1,4
      a(i,j)=0
      b(i,j)=0
      end do
      end do
      ix(6)=4
c$    LOOP SPLIT RING
      do j=1,6
      call fill(a(ix(j),j),2)
      end do
      print '(4i3)',a(4,6),b(1,1)
      end
      subroutine fill(v,m)
      integer v(m)
      do i=1,m
      v(i)=7
      end do
      end
