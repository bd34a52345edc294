c     Ways out of shared loops. Later iterations would divide by zero,
c     run past an array, never end, stop the program, or write in a callee.
c     expect: shared
c     stats: shared_iterations >= 380
      program exits
      implicit double precision (a-h,o-z)
      parameter (n = 200)
      dimension a(4,n), x(n)
c$    SINGLECOPY a(*, SCATTER RING), x(SPLIT RING)
      integer ix(n), nd(n), find
      do 10 i = 1, n
         x(i) = 0.01d0*i
         a(1,i) = 0
         ix(i) = n + 1 - i
         if (i .gt. 120) ix(i) = 100000000 - 3000000*i
   10 nd(i) = max(0, 121 - i)
      s = 0
      last = 0
c$    LOOP SCATTER RING
      do 20 i = 1, n
         if (heavy(x(i)) .gt. 9) stop 'never'
         if (i .eq. 121) go to 30
         call fill(a(1,i), x(ix(i)), nd(i))
         s = s + a(2,i) + 1000/nd(i)
         last = i
   20 continue
   30 print '(2i4,1p3e24.16)', i, last, s, a(1,120), a(1,122)
      print '(3i5)', find(x, n, 1.2d0), find(x, n, -9d0), find(x,0,1d0)
      k = 0
c$    LOOP SPLIT RING
      do 50 i = 1, n, 2
         do 40 m = 1, 3
            a(m,i) = heavy(m*x(i))
            if (a(m,i) .gt. 1.3d0) k = k + 1
            if (k .eq. 25) go to 60
   40    continue
   50 continue
   60 print '(3i4,4f11.7)', i, m, k, a(m,i), a(m+1,i), a(1,i+2)
c$    LOOP SPLIT RING
      do 70 i = 1, n
         x(i) = heavy(x(i))
         go to (80, 70, 90), 2 + min(1, int(x(i)/0.9d0)*(i/100))
   70 continue
   80 print *, 'first'
   90 print '(i4,2f11.7)', i, x(i), x(i+1)
c$    LOOP SPLIT RING
      do 100 i = 1, n
         print '(i4,f11.7)', i, heavy(x(i))
         if (i .eq. 7) stop
  100 continue
      end

      subroutine fill(v, x, m)
      double precision v(4), x, heavy
      if (m .eq. 0) stop 'overshot'
      do 10 k = 1, 4
   10 v(k) = heavy(k*x)
      end

      integer function find(x, n, level)
      double precision x(*), level, heavy
c$    LOOP SPLIT RING
      do 10 find = 1, n
         if (find .gt. 20 .and. heavy(x(find)) .lt. level) return
   10 continue
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
