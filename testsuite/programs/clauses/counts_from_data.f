c     Scratch arrays whose used part comes from data or from a callee: a
c     matrix with pivots, and a list whose count a callee leaves. Each
c     comes again with a flaw, by which an iteration reads what an
c     earlier one wrote.
c     expect: shared
c     flags: -O0
c     flags: -O2
c     stderr: PRIVATE is false: iteration j = 2 reads h(3,1)
c     stderr: PRIVATE is false: iteration j = 4 reads v(4)
      program counts
      parameter (n = 6, m = 40)
      integer ns(m)
      real y(m), g(n,n), h(n,n), w(n), v(n), u(n)
c$    SINGLECOPY y(SPLIT RING)
      do 10 j = 1, m
         ns(j) = 2 + mod(j + 2, 4)
   10 y(j) = j
      do 15 k = 1, n
         v(k) = k
         u(k) = k
         do 15 i = 1, n
   15 h(i,k) = 0
      do 90 it = 1, 2
c$       LOOP SPLIT RING PRIVATE(g)
         do 30 j = 1, m
            do 20 k = 1, ns(j)
               do 20 i = 1, ns(j)
   20       g(i,k) = mod(i*k + j, 7)
   30    call pivots(g, n, ns(j), 0, y(j))
c$       LOOP SPLIT RING PRIVATE(h)
         do 50 j = 1, m
            do 40 k = 1, ns(j)
               do 40 i = 1, ns(j)
   40       h(i,k) = mod(i*k + j, 7)
   50    call pivots(h, n, ns(j), 1, y(j))
c$       LOOP SPLIT RING PRIVATE(w)
         do 60 j = 1, m
            call exact(w, j, last)
   60    y(j) = y(j) + total(w, last)
c$       LOOP SPLIT RING PRIVATE(v)
         do 70 j = 1, m
            call hasty(v, j, last)
   70    y(j) = y(j) + total(v, last)
c$       LOOP SPLIT RING
         do 80 j = 1, m
            call exact(u, j, last)
            call raise(last)
   80    y(j) = y(j) + total(u, last)
   90 continue
      print '(8f8.1)', y
      end

      subroutine pivots(a, ld, n, more, s)
      real a(ld,*)
      do 20 k = 1, n - 1
         l = k
         do 10 i = k + 1, n
   10    if (a(i,k) .gt. a(l,k)) l = i
         if (more .ne. 0 .and. n .eq. 2) l = n + 1
   20 s = s + a(l,k) + a(l,n)
      end

      subroutine exact(w, j, last)
      real w(6)
      last = 1
      w(1) = j
      do 10 k = 2, 5
         if (k .gt. mod(7*j, 6)) return
         last = k
   10 w(k) = w(k-1) + k
      end

      subroutine hasty(w, j, last)
      real w(6)
      last = 0
      do 10 k = 1, 5
         last = k
         if (k .gt. 3 .and. mod(j, 4) .eq. 0) return
   10 w(k) = j + k
      end

      subroutine raise(counts)
      integer counts(*)
      counts(1) = counts(1) + 1
      end

      function total(w, last)
      real w(*)
      total = 0
      do 10 k = 1, last
   10 total = total + w(k)
      end
