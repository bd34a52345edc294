c     A stencil in COMMON that only a mask keeps within its bounds.
c     expect: shared
c     stats: bytes <= 12000
      parameter (n=64)
      common /f/ u(n,n),v(n,n),mask(n,n)
      logical mask
c$    SINGLECOPY u(*,SPLIT RING),v(*,SPLIT RING),mask(*,SPLIT RING)
c$    LOOP SPLIT RING
      do j=1,n
      do i=1,n
      u(i,j)=i+j
      mask(i,j)=i.gt.1.and.i.lt.n.and.j.gt.1.and.j.lt.n
      enddo
      enddo
      do it=1,5
c$    LOOP SPLIT RING
      do j=1,n
      do i=1,n
      if (mask(i,j)) v(i,j)=u(i-1,j)+u(i+1,j)+u(i,j-1)+u(i,j+1)
      enddo
      enddo
c$    LOOP SPLIT RING
      do j=1,n
      do i=1,n
      if (mask(i,j)) u(i,j)=v(i,j)*.25
      enddo
      enddo
      enddo
      print *,u(5,5)
      end
