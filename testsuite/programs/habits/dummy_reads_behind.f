c     A shared loop reads before the element that was passed.
c     grids: 1x1 1x2 1x3 2x2
      real a(100)
c$    SINGLECOPY a(SPLIT RING)
      do i=1,100
      a(i)=i
      end do
      call s(a(31),50)
      print *, sum(a)
      end
      subroutine s(a,n)
      real a(*)
c$    LOOP SPLIT RING
      do i=1,n
      a(i)=a(i-30)+a(i+1)
      end do
      end
