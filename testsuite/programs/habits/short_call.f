c     A call leaves out a last argument that the shared loop does not use.
c     grids: 1x1 1x2 1x3 2x2
      real a(64)
c$    SINGLECOPY a(SPLIT RING)
      call s(1,a)
      print *, sum(a)
      end
      subroutine s(k,a,m)
      real a(64)
c$    LOOP SPLIT RING
      do i=1,32
      if (k.eq.1) then
      a(i)=1
      a(i+32)=2
      else
      a(i)=a(i+m)
      end if
      end do
      end
