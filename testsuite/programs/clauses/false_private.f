c     Each PRIVATE is false in its own way. The results are the serial
c     ones, and each clause draws one warning.
c     expect: shared
c     stderr: false_private.f:25: PRIVATE is false: iteration j = 17 reads w(2), which iteration j = 16 wrote
c     stderr: false_private.f:32: PRIVATE is false: iteration j = 1 reads h(8), which was set before the loop
c     stderr: false_private.f:35: PRIVATE is false: iteration j = 17 reads t, which iteration j = 16 wrote
c     stderr: false_private.f:40: PRIVATE is false: iteration j = 1 reads s, which was set before the loop
c     stderr: false_private.f:44: PRIVATE is false: iteration j = 20 wrote v(1), which is read after the loop
c     stderr: false_private.f:52: PRIVATE is false: iteration j = 17 wrote u(3), which is read after the loop
c     stderr: false_private.f:58: PRIVATE is false: iteration j = 17 wrote k, which is read after the loop
      program falsep
      parameter (m = 20)
      integer a(m), p(m), w(4), h(8), v(3), u(5), t, s
      common /heap/ h
c$    SINGLECOPY a(SCATTER RING)
      data w, u, t, s /4*1, 5*2, 3, 4/
      do 10 j = 1, m
         a(j) = j
   10 p(j) = j
      do 15 j = 1, 8
   15 h(j) = -j
      p(17) = 3
      do 90 it = 1, 6
         a(it) = a(it) + 1
c$    LOOP SCATTER RING PRIVATE(w)
         do 20 j = 1, m
            if (p(j) .eq. j) w(2) = a(j)
            a(j) = a(j) + w(2)
   20    continue
         print *, a(16), a(17), a(18)
         a(m) = a(m) + 1
c$    LOOP SCATTER RING PRIVATE(h)
         do 30 j = 1, m
   30    call mix(a(j), j)
c$    LOOP SCATTER RING PRIVATE(t)
         do 40 j = 1, m
            if (p(j) .eq. j) t = a(j)
            a(j) = mod(a(j) + 3*t, 1009)
   40    continue
c$    LOOP SCATTER RING PRIVATE(s)
         do 50 j = 1, m
            s = mod(3*s + a(j), 1009)
   50    a(j) = s
c$    LOOP SCATTER RING PRIVATE(v)
         do 65 j = 1, m
            do 60 i = 1, 3
   60       v(i) = a(j) + i
            a(j) = v(1) + v(3)
   65    continue
         call show(v, 3)
         a(1) = a(1) + 1
c$    LOOP SCATTER RING PRIVATE(u)
         do 70 j = 1, 17
            u(min(p(j), 5)) = a(j)
            a(j) = a(j) + u(min(p(j), 5))
   70    continue
         print *, u(3), u(5), u(1)
c$    LOOP SCATTER RING PRIVATE(k)
         do 80 j = 1, m
            if (p(j) .ne. j) k = a(j)
   80    continue
         print *, k
   90 continue
      print *, a
      end

      subroutine mix(x, j)
      integer x, h(8)
      common /heap/ h
      do 10 i = 1, 7
   10 h(mod(i + j - 2, 8) + 1) = x + i
      do 20 i = 1, 8
   20 x = mod(x + h(i), 1009)
      end

      subroutine show(x, n)
      integer x(n)
      print *, (x(i), i = 1, n)
      end
