c     Reals of kinds 10 and 16 as results and as values, both ways, and in gfortran's output.
      real*10 x, third
      real*16 q, seventh
      complex*20 zx, turned
      complex*32 zq, mirrored
      external third, mirrored
      x = 2
      q = 3
      zx = (1.1_10, 2)
      zq = (3, 4.4_16)
      print *, third(x), seventh(q), turned(zx), mirrored(zq)
      call values(%val(x), %val(q), %val(zx), %val(zq))
      call through(third, mirrored)
      end
      subroutine through(f, g)
      real*10 f
      complex*32 g
      print *, f(5.0_10), g((1.0_16, 0.1_16))
      end
      complex*20 function ourx(x)
      real*10 x
      ourx = cmplx(x, 1/x, 10)
      end
      complex*32 function ourq(z)
      complex*32, value :: z
      ourq = z/7
      end
