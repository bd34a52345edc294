c     A stencil whose table of offsets reaches the neighbouring columns.
c     grids: 1x1 1x2 1x3 2x2
      real a(20,40),b(20,40)
      integer off(4)
c$    SINGLECOPY a(*,SPLIT RING),b(*,SPLIT RING)
      data off/-1,1,-20,20/
c$    LOOP SPLIT RING
      do j=1,40
      do i=1,20
      a(i,j)=i+64*j
      b(i,j)=0
      enddo
      enddo
c$    LOOP SPLIT RING
      do j=2,39
      do i=2,19
      do k=1,4
      b(i,j)=b(i,j)+a(i+off(k),j)
      enddo
      enddo
      enddo
      print *,b(5,21),sum(b)
      end
