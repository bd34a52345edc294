c     A read that runs back into an array that nothing names again.
c     grids: 1x1 1x2 1x3 2x2
      common /a/ x(100),y(100)
      real r(100)
c$    LOOP SPLIT RING
      do i=1,100
      x(i)=i
      y(i)=-i
      enddo
c$    LOOP SPLIT RING
      do i=1,100
      r(i)=y(i-1)
      enddo
      print *,r(1),r(100)
      end
