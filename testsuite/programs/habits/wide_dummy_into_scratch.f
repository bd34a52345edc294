c     grids: 1x1 1x3 2x2
c     A wider dummy reads on from a scalar into what a shared loop has left.
      program m
      integer v,w,a(4,6)
      common /g/ v,w(4)
c$    SINGLECOPY a(*,SPLIT RING)
      v=1
c$    LOOP SPLIT RING
      do j=1,6
      do i=1,4
      w(i)=j
      end do
      do i=1,4
      a(i,j)=w(5-i)
      end do
      end do
      call dump(v)
      end
      subroutine dump(v)
      integer*8 v
      print *,v
      end
