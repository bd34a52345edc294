      real*10 function third(x)
      real*10 x
      third = x/3
      end
      real*16 function seventh(q)
      real*16 q
      seventh = q/7
      end
      complex*20 function turned(z)
      complex*20 z
      turned = z*(0, 1)
      end
      complex*32 function mirrored(z)
      complex*32 z
      mirrored = conjg(z)
      end
      subroutine values(x, q, zx, zq)
      real*10, value :: x
      real*16, value :: q
      complex*20, value :: zx
      complex*32, value :: zq
      complex*20 ourx
      complex*32 ourq
      print *, x, q, zx, zq, ourx(x + 1), ourq(%val(zq)), 4_'wide'
      end
