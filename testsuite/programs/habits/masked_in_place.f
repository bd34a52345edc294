c     expect: shared
c     A mask keeps a sweep in place from the edges of its matrix, so the
c     loop is a pipeline. In the last pass the mask lets it wrap.
      program masked
      parameter (n = 48)
      integer a(n,n)
      logical inner(n,n)
c$    SINGLECOPY a(*, SPLIT RING), inner(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j = 1, n
      do 10 i = 1, n
        inner(i,j) = min(i,j) .gt. 1 .and. max(i,j) .lt. n
   10   a(i,j) = mod(i*j, 23)
      do 30 ipass = 1, 8
        if (ipass .eq. 8) inner(1,3*n/4+1) = .true.
        if (ipass .eq. 8) inner(n,n/2) = .true.
c$      LOOP SPLIT RING
        do 20 j = 1, n
        do 20 i = 1, n
          if (inner(i,j)) a(i,j) = mod(a(i,j) + a(i-1,j) + 2*a(i+1,j)
     &                               + 3*a(i,j-1) + a(i,j+1), 1009)
   20   continue
   30   print '(12i5)', (a(j,j), a(j,3*n/4+1), j = 1, n, 4), a(n,n/2)
      end
