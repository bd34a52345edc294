c     grids: 1x1 1x3 2x2
c     A callee's adjustable dummy is longer than what is left of its actual.
      program m
      integer a(4,6),b(4,6),len(6)
      real y(6)
      common /f/ a,b
c$    SINGLECOPY a(*,SPLIT RING),b(*,SPLIT RING)
      do j=1,6
      y(j)=4
      do i=1,4
      a(i,j)=0
      b(i,j)=0
      end do
      end do
      y(6)=6
c$    LOOP SPLIT RING
      do j=1,6
      k=y(j)
      call fill(a(1,j),k)
      end do
      print '(4i3)',b(1,1),b(2,1)
      end
      subroutine fill(v,m)
      integer v(m)
      do i=1,m
      v(i)=v(i)+7
      end do
      end
