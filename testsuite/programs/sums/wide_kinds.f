c     Loops over reals of kinds 10 and 16 are shared out, and their sums keep the serial order.
c     expect: shared
      parameter (n = 300)
      real*10 x(n), big
      real*16 q(n), sum, last
      complex*32 z(n)
c$    SINGLECOPY x(SPLIT RING), q(SPLIT RING), z(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         x(i) = 1.0_10/i
   10 q(i) = sin(real(i, 16))
      near = 0
c$    LOOP SPLIT RING REDUCE(SUM: near)
      do 20 i = 2, n
         last = q(i - 1)*x(i)
         if (last .gt. 0) near = near + 1
   20 z(i) = cmplx(last, x(i - 1), 16)
      sum = 0
      big = 0
      single = 0
c$    LOOP SPLIT RING REDUCE(SUM: sum, single) REDUCE(MAX: big)
      do 30 i = 2, n
         sum = sum + abs(z(i))
         single = single + q(i)
   30 big = max(big, x(i)*i*i)
      print *, near, last, sum, single, big, z(n/2)
      end
