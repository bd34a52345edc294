c     expect: shared
c     A pipeline gives up half way, after its first strips have been sent.
      program wave
      parameter (n = 40)
      integer a(n,n), w(n,n)
c$    MULTICOPY a(*, SPLIT RING), w(*, SPLIT RING)
      do 90 ipass = 0, 1
c$      LOOP SPLIT RING
        do 10 j = 1, n
        do 10 i = 1, n
          w(i,j) = mod(i*j + ipass, 17)
   10     a(i,j) = i + j
        x = 1 + 0.2*ipass
c$      LOOP SPLIT RING
        do 20 j = 2, n - 1
        do 20 i = 2, n
   20     a(i,j) = mod(a(i,j) + a(i-1,j) + a(i,j-1) + w(int(i*x),j),101)
        print '(20i4)', (a(n,j), a(j,n-1), j = 1, n)
   90 continue
      end
