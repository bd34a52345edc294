c     A recurrence reads a(0,j) as the end of the column before.
c     grids: 1x1 1x2 1x3 2x2
      real a(200,200)
      do j=1,200
      do i=1,200
      a(i,j)=1
      end do
      end do
      call s(a,200)
      print *, a(200,200)
      end
      subroutine s(a,n)
      real a(n,n)
      do j=2,n
      do i=1,n
      a(i,j)=a(i-1,j)+1
      end do
      end do
      end
