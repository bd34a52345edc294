c     A COMMON array declared w(1) as scratch space in a jammed nest.
c     grids: 1x1 1x2 1x3 2x2
      common /wk/ w(400)
      real a(200,200)
      do j=1,200
      do i=1,200
      a(i,j)=mod(i*7+j*3,11)
      end do
      end do
      call s(a,200)
      print *, sum(a), w(7)
      end
      subroutine s(a,n)
      real a(n,n)
      common /wk/ w(1)
      do j=1,n
      w(1)=a(1,j)
      do i=2,n
      w(i)=a(i,j)-w(i-1)
      end do
      do i=1,n
      a(i,j)=w(i)
      end do
      end do
      end
