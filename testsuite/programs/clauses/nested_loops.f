c     Clauses on nested LOOPs: a true PRIVATE, one that turns false, and a
c     false INDEPENDENT.
c     expect: shared
c     grids: 1x2 2x1 2x2 2x3
c     stderr: nested_loops.f:21: PRIVATE is false: iteration i = 9 reads w(4), which iteration i = 8 wrote
c     stderr: nested_loops.f:30: INDEPENDENT is false: iteration i = 3 reads a(2,1), which iteration i = 2 wrote
      program nested
      parameter (n = 24, m = 18)
      integer a(n,m), k(n,m), w(5), s
c$    SINGLECOPY a(SPLIT ROWWISE, SPLIT COLWISE)
      do 10 j = 1, m
      do 10 i = 1, n
         k(i,j) = 3
   10 a(i,j) = mod(i*j, 13)
      do 90 it = 1, 4
         if (it .eq. 3) k(9,7) = 5
         if (it .eq. 4) k(9,7) = 2
         a(1,1) = it
c$    LOOP SPLIT COLWISE
         do 40 j = 1, m
c$    LOOP SPLIT ROWWISE PRIVATE(w)
            do 40 i = 1, n
               do 20 l = 1, 5
   20          w(mod(k(i,j)*l, 5) + 1) = a(i,j) + l
               a(i,j) = mod(w(4) + 2*w(1), 1009)
   40    continue
         a(2,2) = it
c$    LOOP SPLIT COLWISE
         do 50 j = 1, m
c$    LOOP SPLIT ROWWISE INDEPENDENT
            do 50 i = 2, n
   50    a(i,j) = mod(a(i,j) + a(i-1,j), 1009)
   90 continue
      s = 0
      do 100 j = 1, m
      do 100 i = 1, n
  100 s = mod(31*s + a(i,j), 1000003)
      print *, s
      end
