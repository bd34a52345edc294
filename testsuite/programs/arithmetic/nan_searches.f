c     Shared searches with every form of test, over data that hold NaNs,
c     infinities and both zeros, in one and two dimensions.
c     expect: shared
      program nans
      parameter (n = 700, m = 23)
      real x(n)
      double precision g(m,m), top, low, w
c$    SINGLECOPY x(SCATTER(3) RING), g(SCATTER ROWWISE, SPLIT COLWISE)
      character*4 text
      text = '0.0'
      read (text, *) zero
      do 90 k = 0, 7
         do 10 i = 1, n
            x(i) = mod(37*i + 11*k, 101) - 50
            if (k .ge. 5) x(i) = sign(zero, x(i))
   10    continue
         if (k .eq. 1) x(1) = zero/zero
         if (k .eq. 2) x(n) = zero/zero
         if (k .ge. 3 .and. k .ne. 5) x(k*97) = zero/zero
         if (k .eq. 4) x(n-20) = -zero/zero
         if (k .eq. 4) x(n-5) = 1/zero
         a = -99
         b = 99
         c = -99
         d = 99
         e = 99
         f = -99
         h = -99
         ia = 0
         ib = 0
         ic = 0
         v = 0
c$       LOOP SCATTER(3) RING
         do 20 i = 1, n
            if (x(i) .le. a) go to 12
            a = x(i)
            ia = i
   12       if (.not. x(i) .gt. b .and. mod(i, 5) .ne. 1) then
               b = x(i)
               ib = i
               v = 0.5*i
            end if
            if (x(i) .ge. c) then
               c = x(i)
               ic = i
            end if
            if (x(i) .lt. d) d = x(i)
            if (.not. x(i) .ge. e) e = x(i)
            if (f .le. x(i)) f = x(i)
            call track(x(i), h)
   20    continue
         print '(7f10.1,3i4,f6.1)', a, b, c, d, e, f, h, ia, ib, ic, v
         do 30 j = 1, m
         do 30 i = 1, m
   30    g(i,j) = x(n - m*m + i + m*(j-1))
         top = zero/zero
         low = 1
         it = 0
         jt = 0
c$       LOOP SPLIT COLWISE
         do 50 j = m, 1, -1
            w = 0
c$          LOOP SCATTER ROWWISE
            do 40 i = 1, m
               if (.not. abs(g(i,j)) .le. w) w = abs(g(i,j))
               if (g(i,j) .lt. top) go to 40
               top = g(i,j)
               it = i
               jt = j
   40       continue
            if (.not. -w .ge. low) low = -w
   50    continue
         print '(2f10.1,2i4)', top, low, it, jt
         print *, ibig(n/2, x(2), 2), ibig(n, x, 1)
   90 continue
      end
      function ibig(n, x, incx)
      real x(*)
      ibig = 1
      big = abs(x(1))
      ix = 1 + incx
c$    LOOP SCATTER(5) RING
      do 10 i = 2, n
         if (abs(x(ix)) .le. big) go to 10
         ibig = i
         big = abs(x(ix))
   10 ix = ix + incx
      end
      subroutine track(x, big)
      if (x .gt. big) big = x
      end
