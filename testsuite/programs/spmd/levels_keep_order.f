c     Dependence levels, found for one array, must not let an iteration
c     overwrite what an earlier one has still to read in another.
c     expect: shared
      program levels
      parameter (n = 24)
      integer a(n+1), b(n), p(n)
      do 10 i = 1, n
         a(i+1) = i*i
         b(i) = i
         p(i) = 1 + mod(7*i, n)
   10 continue
c$    LOOP SCATTER(2) RING
      do 20 i = 1, n
         a(i) = a(i+1)
         b(p(i)) = b(1 + mod(5*i + 2, n)) + 1
   20 continue
      print '(12i5)', a, b
      end
