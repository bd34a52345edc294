c     expect: error at 3
      real x(10)
c$    HOST x
      x(1) = 0
      end
