c     Each PRIVATE is false where every PE has one stretch of its loop,
c     or only in part of a block that a nest of loops reads.
c     expect: shared
c     stderr: catching_up.f:28: PRIVATE is false: iteration j = 9 reads w(2), which iteration j = 8 wrote
c     stderr: catching_up.f:34: PRIVATE is false: iteration j = 21 reads t, which iteration j = 22 wrote
c     stderr: catching_up.f:39: PRIVATE is false: iteration j = 15 reads h(7), which was set before the loop
c     stderr: catching_up.f:43: PRIVATE is false: iteration j = 10 reads g(3,3), which iteration j = 9 wrote
c     stderr: catching_up.f:50: PRIVATE is false: iteration j = 15 reads c(1), which iteration j = 14 wrote
c     stderr: catching_up.f:57: PRIVATE is false: iteration j = 9 reads list(4), which iteration j = 8 wrote
      program catchu
      parameter (m = 24)
      integer a(m), p(m), w(4), h(12), g(5,5), c(30), t, list(9)
c$    SINGLECOPY a(SPLIT RING)
      data w, t /4*1, 3/
      do 10 j = 1, m
         a(j) = j
   10 p(j) = j
      do 90 it = 1, 7
c     The clauses hold in the first sweep.
         if (it .eq. 2) then
            do 15 j = 9, 21
   15       p(j) = 0
         end if
c$    LOOP SPLIT RING
         do 16 i = 1, 12
   16    h(i) = it - i
c     The value comes from several PEs back.
c$    LOOP SPLIT RING PRIVATE(w)
         do 20 j = 1, m
            if (p(j) .eq. j) w(2) = a(j)
            w(2) = mod(w(2) + j, 101)
            a(j) = a(j) + w(2)
   20    continue
c$    LOOP SPLIT RING PRIVATE(t)
         do 30 j = m, 1, -1
            if (p(j) .eq. j) t = a(j)
            a(j) = mod(a(j) + 3*t, 1009)
   30    continue
c$    LOOP SPLIT RING PRIVATE(h)
         do 40 j = 1, m
            k = merge(7, 6, j .eq. 15 .and. p(j) .eq. 0)
   40    call mix(a(j), h, 6, k)
c$    LOOP SPLIT RING PRIVATE(g)
         do 60 j = 1, m
            do 55 k = 1, 3
               n = merge(2, 3, k*j .eq. 30 .and. p(j) .eq. 0)
               do 55 i = 1, n
   55       g(i,k) = a(j) + i*k
   60    call elim(a(j), g, 5, 3)
c$    LOOP SPLIT RING PRIVATE(c)
         do 70 j = 1, m
            if (j .ne. 15 .or. p(j) .ne. 0) c(1) = j
            do 65 i = 2, 10 + mod(a(j), 20)
   65       c(i) = mod(3*c(i-1) + a(j), 1009)
            c(1) = c(10)
   70    a(j) = c(10)
c$    LOOP SPLIT RING PRIVATE(list)
         do 80 j = 1, m
            k = 0
            do 75 i = 1, 9
               if (i .lt. 4 .or. p(j) .ne. 0) then
                  k = k + 1
                  list(k) = a(j) + i
               end if
   75       continue
   80    a(j) = mod(list(k) + list(4), 1009)
         print *, a(8), a(15), a(21), a(m)
   90 continue
      print *, a
      end

      subroutine mix(x, h, n, k)
      integer x, h(*)
      do 10 i = 1, n
   10 h(mod(i + x, n) + 1) = x + i
      do 20 i = 1, k
   20 x = mod(x + h(i), 1009)
      end

      subroutine elim(x, g, ld, n)
      integer x, g(ld,*)
      do 20 k = 1, n
         l = k
         do 10 i = k, n
   10    if (mod(g(i,k), 7) .gt. mod(g(l,k), 7)) l = i
         do 20 i = 1, n
            g(i,k) = mod(g(i,k) + g(l,k), 1009)
   20 x = mod(x + g(i,k), 1009)
      end
