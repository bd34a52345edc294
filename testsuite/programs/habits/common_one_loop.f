c     A shared loop writes blank COMMON through an array declared q(1).
c     grids: 1x1 1x2 1x3 2x2
      common w(1000)
      call s(1000)
      print *, w(1), w(1000), sum(w)
      end
      subroutine s(n)
      common q(1)
c$    LOOP SPLIT RING
      do i=1,n
      q(i)=i
      end do
      end
