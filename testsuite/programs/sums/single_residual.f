c     A long single-precision sum, whose rounding shows its order.
c     expect: shared
      program resid
      parameter (n = 1201, m = 803)
      real p(n,m), s, d
c$    SINGLECOPY p(*, SPLIT RING)
      do 10 j = 1, m
      do 10 i = 1, n
   10 p(i,j) = real(mod(7*i + 13*j*j, 1009)) / 1009
      s = 0
c$    LOOP SPLIT RING
      do 20 j = 2, m - 1
      do 20 i = 2, n - 1
         d = p(i,j-1) + p(i,j+1) - 2*p(i,j)
   20 s = s + d*d
      write (*, '(1pe20.9)') s
      end
