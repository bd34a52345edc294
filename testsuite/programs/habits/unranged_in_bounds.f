c     expect: shared
c     stats: bytes <= 4000
c     Subscripts from reals that keep to their columns move no data.
      program kept
      parameter (n = 64)
      integer a(n,n), b(n,n), total
      common /c/ a, b
c$    SINGLECOPY a(*, SPLIT RING), b(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j = 1, n
      do 10 i = 1, n
        b(i,j) = 0
   10   a(i,j) = i*j
      do 30 istep = 1, 5
        x = 1.0/istep
        total = 0
c$      LOOP SPLIT RING
        do 20 j = 1, n
        do 20 i = 1, n
          b(i,j) = b(i,j) + a(1+int((i-1)*x),j)
   20     total = total + b(i,j)
   30   print *, total
      end
