c     The index array is written between the sweeps.
      parameter (n = 100000)
      dimension x(n), y(n), ip(n)
c$    SINGLECOPY x(SPLIT RING), y(SPLIT RING), ip(SPLIT RING)
      do 30 it = 1, 100
c$    LOOP SPLIT RING
         do 10 i = 1, n
            ip(i) = mod(7*i, n) + 1
   10    x(i) = y(i) + 1
c$    LOOP SPLIT RING
         do 20 i = 1, n
   20    y(i) = exp(sin(x(ip(i))))
   30 continue
      print *, y(1)
      end
