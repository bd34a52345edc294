c     A matrix is swept as one long column, and the advisor cuts it.
c     grids: 1x1 1x2 1x3 2x2
c     flags: --auto
      parameter (n=400)
      real a(n,n),b(n,n)
      m=n*n
      do i=1,m
      a(i,1)=mod(i,5)
      b(i,1)=0
      end do
      do it=1,200
      do j=2,n-1
      do i=1,n
      b(i,j)=aint(sqrt(a(i,j-1)*a(i,j+1)+i))
      end do
      end do
      do i=1,m
      a(i,1)=b(i,1)
      end do
      end do
      print *, a(200,200), a(200,390)
      end
