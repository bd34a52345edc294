      program whole
      real a(4), b(5), m(4,4), x
      integer, parameter :: p(3) = [1, 2], q(2) = [1, 2]
      a = b
      x = a
      a = m + a
      if (a .gt. 0) x = q(3)
      x = q(3)
      a = [1.0, 2, 3.0, 4.0]
      a = sum(m, 3)
      a = matmul(m, b)
      a = transpose(a)
      where (a .gt. 0) b = 0
      forall (i = 1:4) i = 2
      end
