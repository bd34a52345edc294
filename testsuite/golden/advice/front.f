c     SPLIT on an array of which only the front is used.
      parameter (nmax = 4000000)
      dimension x(nmax)
c$    SINGLECOPY x(SPLIT RING)
      read *, n
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 x(i) = sin(real(i))
      print *, x(1)
      end
