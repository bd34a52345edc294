c     A shared product has an early zero and later factors that overflow.
c     expect: shared
      real a(60)
c$    SINGLECOPY a(SPLIT RING)
      do i=1,60
      a(i)=1024
      end do
      a(2)=0
      p=1
      do i=1,60
      p=p*a(i)
      end do
      print *, p
      end
