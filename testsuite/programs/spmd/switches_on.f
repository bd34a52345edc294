c     Switches that are on, that change as the loop runs, that have a
c     second name, or that would trap if they were tested too early.
c     grids: 1x1 1x3 2x2
      program on
      parameter (n = 12)
      integer a(n), w, levels(3)
      logical debug, alias
      common /block/ w(4), iprint
      common /other/ debug
      equivalence (debug, alias)
c$    SINGLECOPY a(SCATTER RING)
      data levels /0, 0, 1/
      do 15 it = 1, 3
c$    LOOP SCATTER RING
         do 10 i = 1, n
            a(i) = i*it
            if (levels(it) .gt. 0) call show(a(i))
   10    continue
   15 continue
      debug = .false.
c$    LOOP SCATTER RING
      do 20 i = 1, n
         if (i .eq. 9) alias = .true.
         if (debug) call show(i)
         a(i) = a(i) + 1
   20 continue
      debug = .false.
      call twice(a, n, debug, debug)
      iprint = 0
      m = 5 + iargc()
c$    LOOP SCATTER RING
      do 30 i = 1, m + 2
         if (i .le. m) w(i) = i
         if (iprint .gt. 0) call show(100 + i)
   30 continue
      k = 2000000000 + iargc()
      none = iargc()
c$    LOOP SCATTER RING
      do 40 i = 1, n
         a(i) = a(i) + 2
         if (i .gt. n + none) then
            if (levels(k) .gt. 0) call show(i)
            if (mod(k, none) .eq. 1) call show(i)
         end if
   40 continue
      print *, a
      end

      subroutine show(k)
      print *, k
      end

      subroutine twice(a, n, set, tested)
      integer a(n)
      logical set, tested
c$    LOOP SCATTER RING
      do 10 i = 1, n
         a(i) = a(i) + i
         if (i .eq. n - 1) set = .true.
         if (tested) call show(-i)
   10 continue
      end
