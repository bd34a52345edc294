c     The caller leaves a function its implicit type.
      print *, total(3), total(4)
      end
      double precision function total(n)
      total = n
      end
