c     grids: 1x1 1x3 2x2
c     A longer character dummy reads on into what a shared loop has left.
      program m
      character v*4,w*1
      integer a(4,6)
      common /g/ v,w(4)
c$    SINGLECOPY a(*,SPLIT RING)
      v='abcd'
c$    LOOP SPLIT RING
      do j=1,6
      do i=1,4
      w(i)=char(64+j)
      end do
      do i=1,4
      a(i,j)=ichar(w(5-i))
      end do
      end do
      call dump(v)
      end
      subroutine dump(v)
      character*8 v
      print *,v
      end
