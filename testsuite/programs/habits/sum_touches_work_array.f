c     A shared scatter-add must leave the integers further on in a work array.
c     grids: 1x1 1x2 1x3 2x2
      real w(200)
      call seti(w(101))
      call add(w,10)
      call show(w(101))
      end
      subroutine seti(k)
      k=-5000000
      end
      subroutine show(k)
      print *, k
      end
      subroutine add(y,n)
      real y(*)
      do k=1,n
      y(k)=0
      end do
c$    LOOP SPLIT RING
      do i=1,60
      k=mod(i*i,n)+1
      y(k)=y(k)+i
      end do
      end
