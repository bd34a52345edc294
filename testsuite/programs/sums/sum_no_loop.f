c     A sum with no LOOP directive follows its data, and keeps its order.
c     expect: shared
      program order
      parameter (n = 1000000)
      real x(n)
c$    SINGLECOPY x(SPLIT RING)
      do 5 i = 1, n
    5 x(i) = 0.1
      s = 0
      do 10 i = 1, n
   10 s = s + x(i)
      print *, s
      end
