c     Tests calls on the elements of large arrays, and calls that any PE
c     may make. It ends in C.
      program loops
      implicit integer (a-z)
      parameter (n = 200000)
      integer x(n), y(n)
      character*80 line
c$    SINGLECOPY x(SPLIT RING)
c$    PURE square
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 x(i) = square(mod(i, 100))
      do 20 i = 1, n
         y(i) = next(x(i))
         if (i .eq. n - 5) go to 30
   20 continue
      print *, 'not reached'
   30 call some(x, n, k)
      write (line, '(20i4)') (next(x(j)), j = 1, 20)
      read (line(77:), *) y(n)
c     All PEs must round as PE 0 is told to.
      call upward
c$    LOOP SPLIT RING
      do 35 j = 1, n
   35 y(j) = y(j) + int(real(2**24 + 4*j + 1)) - 2**24
      s = 0
c$    LOOP SCATTER RING INDEPENDENT
      do 40 j = 1, n
   40 s = s + mod(cube(mod(x(j) + y(j), 50)) + i + k, 1000)
      print *, s, i, k
      write (6, '(a, $)') 'the end'
      call leave
      end

      subroutine some(x, n, k)
      integer x(*)
      do 10 k = 1, n
         call step(x(k))
         if (k .gt. n/2) return
   10 continue
      end

      subroutine step(m)
      m = next(m)
      end
