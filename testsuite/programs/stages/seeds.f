c     Sequences that need nothing else of the loop: a saved table, a seed
c     in an array, rejection, the library's generators, and a recurrence.
c     expect: shared
c     stats: shared_iterations >= 500
      program seeds
      implicit double precision (a-h,o-z)
      parameter (n = 100)
      dimension a(n), u(3)
c$    SINGLECOPY a(SCATTER RING)
      integer iseed(2), key(8)
      data iseed /12345, 67890/, key /1, 2, 3, 4, 5, 6, 7, 8/
c$    LOOP SCATTER RING
      do 10 i = 1, n
   10 a(i) = heavy(lagged() / 1d6)
      print '(3f14.9,i9)', a(1), a(50), a(n), lagged()
c$    LOOP SPLIT RING
      do 20 i = 1, n
         call two(iseed, x)
         a(i) = heavy(x)
   20 continue
      print '(2f14.9,2i12)', a(2), a(n), iseed
      k = 7
      big = 0
c$    LOOP SPLIT RING
      do 30 i = n, 1, -1
         call normal(k, g)
         big = max(big, heavy(g))
   30 continue
      print '(2f14.9,2i8)', big, g, k, i
      call random_seed(put=key)
      call srand(5)
c$    LOOP SCATTER RING
      do 40 i = 1, n
         call random_number(u)
         if (u(1) .gt. 0.5d0) u(2) = rand()
         a(i) = heavy(u(1) + u(2)*u(3))
   40 continue
      call random_number(x)
      print '(4f14.9)', a(3), a(n), x, rand()
      c = 1
      s = 0
c$    LOOP SPLIT RING
      do 50 i = 1, 2*n, 2
         t = 0.8d0*c - 0.6d0*s
         s = 0.6d0*c + 0.8d0*s
         c = t
         a((i+1)/2) = heavy(c) + s
   50 continue
      print '(1p4e24.16)', a(n), c, s, t
      end

      function lagged()
      integer table(17)
      save table, i, j
      data i, j /17, 5/
      data table /3, 141592, 653589, 793238, 462643, 383279, 502884,
     &   197169, 399375, 105820, 974944, 592307, 816406, 286208,
     &   998628, 34825, 342117/
      lagged = mod(table(i) + table(j), 1000000)
      table(i) = lagged
      i = 1 + mod(i + 15, 17)
      j = 1 + mod(j + 15, 17)
      end

      subroutine two(iseed, x)
      integer iseed(2)
      double precision x
      iseed(1) = mod(171*iseed(1), 30269)
      iseed(2) = mod(172*iseed(2), 30307)
      x = mod(iseed(1)/30269d0 + iseed(2)/30307d0, 1d0)
      end

      subroutine normal(k, g)
      implicit double precision (a-h,o-z)
   10 k = mod(421*k + 17117, 81000)
      x = k/40500d0 - 1
      k = mod(421*k + 17117, 81000)
      y = k/40500d0 - 1
      r = x*x + y*y
      if (r .ge. 1 .or. r .eq. 0) go to 10
      g = x*sqrt(-2*log(r)/r)
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
