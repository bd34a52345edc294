c     Dependences that are possible, and do not occur. With no clause,
c     every loop is shared out.
c     expect: shared
c     stats: symbol_handler_runs <= 0
c     stats: shared_iterations >= 2520
      program none
      parameter (n = 120)
      integer a(n), b(2*n), p(n), w(0:13), t, last, s
      character*8 word
c$    SINGLECOPY a(SPLIT RING), b(SCATTER RING)
      do 10 i = 1, n
         a(i) = mod(i*i, 37)
         b(i) = n + mod(7*i, n) + 1
         b(n+i) = i
   10 p(i) = mod(11*i, n) + 1
      w(0) = 3
      last = 0
      word = 'none'
      do 90 it = 1, 3
c        A call may touch any element.
c$    LOOP SPLIT RING
         do 20 i = 1, n
   20    call visit(a, p, i)
c        The subscripts come from the array that is written.
c$    LOOP SCATTER RING
         do 30 i = 1, n
   30    b(b(p(i))) = b(b(p(i))) + a(i)
c        The scratch array is filled as far as the data say.
c$    LOOP SCATTER RING
         do 50 i = n, 1, -1
            k = 1
            w(1) = w(0) + i
            do 40 l = 1, 12
               if (mod(a(i) + l, 3) .eq. 0) go to 40
               k = k + 1
               w(k) = w(k-1) + l*i
   40       continue
            a(i) = mod(a(i) + w(k), 1009)
   50    continue
         print *, w(1), w(8)
c        The scalar is read only where it has been set.
c$    LOOP SPLIT RING
         do 60 i = 1, n
            if (a(i) .gt. 500) t = a(i)/2
            if (a(i) .gt. 600) a(i) = t
   60    continue
c        A call sets them only sometimes.
c$    LOOP SCATTER RING
         do 70 i = 1, n
   70    call seek(a(i), i, last, word)
         print *, t, last, word
c        The only routine that is called is passed in.
         call apply(a, p, n)
c$    LOOP SPLIT RING
         do 80 i = 1, n
   80    a(i) = a(i) + b(n+i)
   90 continue
      s = 0
      do 100 i = 1, n
  100 s = mod(31*s + a(i), 1000003)
      print *, s
      end

      subroutine visit(x, p, i)
      integer x(*), p(*)
      k = p(i)
      if (x(k) .lt. 0) k = 1
      x(k) = mod(3*x(k) + i, 1009)
      end

      subroutine seek(x, i, last, word)
      integer x
      character*8 word
      if (mod(x, 7) .eq. 3) last = i
      if (mod(x, 5) .eq. 1) word(1+mod(i,8):1+mod(i,8)) = char(64+i/5)
      end

      subroutine apply(a, p, n)
      integer a(n), p(n)
      external visit
      call each(visit, a, p, n)
      end

      subroutine each(f, a, p, n)
      integer a(n), p(n)
      external f
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 call f(a, p, i)
      end
