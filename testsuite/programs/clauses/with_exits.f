c     Checked loops that print, leave early, or end in an error exit.
c     stderr: with_exits.f:15: PRIVATE is false: iteration i = 23 reads w(3), which iteration i = 22 wrote
c     grids: 1x1 1x2 1x3 2x2
c     status: 3
      program exits
      parameter (n = 40)
      integer a(n), p(n), w(6)
c$    SINGLECOPY a(SPLIT RING)
      do 10 i = 1, n
         a(i) = i
   10 p(i) = mod(7*i, n) + 1
      do 15 i = 1, 6
   15 w(i) = -i
      do 90 it = 1, 3
c$    LOOP SCATTER RING PRIVATE(w)
         do 30 i = 1, n
            do 20 k = 1, 6 - merge(1, 0, it .eq. 2 .and. i .eq. 23)
   20       w(mod(k + p(i), 6) + 1) = a(i) + k
            print *, i, w(mod(p(i), 6) + 1), w(2)
   30    continue
c$    LOOP SPLIT RING INDEPENDENT
         do 40 i = 1, n
            call visit(a, p, i, 0)
            if (i*it .gt. 60) go to 50
   40    continue
   50    print *, i, a
         p(33) = p(3)
   90 continue
      p(33) = 32
c$    LOOP SPLIT RING
      do 100 i = 1, n
  100 call visit(a, p, i, 27)
      end

      subroutine visit(x, p, i, last)
      integer x(*), p(*)
      k = p(i)
      if (x(k) .lt. 0) k = 1
      if (i .eq. last) then
         print *, 'stopped at', i, x(k)
         stop 3
      end if
      x(k) = mod(3*x(k) + i, 1009)
      end
