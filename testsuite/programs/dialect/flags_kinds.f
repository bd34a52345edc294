c     flags: -freal-4-real-8 -fno-underscoring -ffloat-store
      real*4 x
      complex*8 c
      x = 1./3
      c = x
      call write(x)
      print *, c, kind(1.0_4)
      end

      subroutine write(x)
      print *, x
      end
