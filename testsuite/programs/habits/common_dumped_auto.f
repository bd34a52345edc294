c     A restart dump copies a whole COMMON block through its first array.
c     grids: 1x1 1x2 1x3 2x2
c     flags: --auto
      parameter (n=400)
      common /f/ a(n,n),b(n,n)
      do j=1,n
      do i=1,n
      a(i,j)=mod(i+j,5)
      b(i,j)=0
      end do
      end do
      do it=1,200
      do j=2,n-1
      do i=1,n
      b(i,j)=aint(sqrt(a(i,j-1)*a(i,j+1)+i))
      end do
      end do
      do j=2,n-1
      do i=1,n
      a(i,j)=b(i,j)
      end do
      end do
      end do
      call dump(a,2*n*n)
      end
      subroutine dump(x,m)
      real x(m)
      print *, (x(i),i=m-1000,1,-m/4)
      end
