c     A stencil whose edges really read the members beside it, one of
c     which it writes.
c     expect: shared
c     stats: bytes <= 20000
      parameter (n=64)
      common /f/ w(n,n),u(n,n),v(n,n),mask(n,n)
      logical mask
c$    SINGLECOPY u(*,SPLIT RING),v(*,SPLIT RING),mask(*,SPLIT RING)
c$    LOOP SPLIT RING
      do j=1,n
      do i=1,n
      u(i,j)=i+j
      mask(i,j)=j.gt.1.or.i.gt.n/2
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
      if (mask(i,j)) u(i,j)=aint(v(i,j)*.25)
      enddo
      enddo
      enddo
      print *,u(5,n),u(n,n),u(n,1),u(1,n-1)
      end
