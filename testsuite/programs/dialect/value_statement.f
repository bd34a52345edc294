c     expect: error at 5
      end
      subroutine show(n)
      integer n
      value n
      print *, n
      end
