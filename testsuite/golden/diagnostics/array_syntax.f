      program whole
      real a(4), b(4)
      a = 0
      b(1:2) = a(3:4)
      b(1) = sum(a*a)
      end
