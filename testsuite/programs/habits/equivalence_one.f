c     A shared loop writes a pool through an EQUIVALENCEd array r(1).
c     grids: 1x1 1x2 1x3 2x2
      real z(1000), r(1)
      equivalence (z(501),r)
      n=500
      do i=1,1000
      z(i)=0
      end do
c$    LOOP SPLIT RING
      do i=1,n
      r(i)=i
      end do
      print *, z(501), z(1000)
      end
