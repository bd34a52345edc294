c     Each INDEPENDENT is false in its own way, most only in the third
c     sweep. The results are the serial ones, and five draw a warning.
c     expect: shared
c
c     stderr: false_independent.f:26: INDEPENDENT is false: iteration i = 50 writes a(2), which iteration i = 2 wrote
c     stderr: false_independent.f:29: INDEPENDENT is false: iteration i = 50 reads b(2), which iteration i = 2 wrote
c     stderr: false_independent.f:32: INDEPENDENT is false: iteration i = 3 reads a(2), which iteration i = 2 wrote
c     stderr: false_independent.f:35: INDEPENDENT is false: iteration i = 2 writes b(2), which iteration i = 1 read
c     stderr: false_independent.f:38: INDEPENDENT is false: iteration i = 50 reads c(1,2), which iteration i = 2 wrote
c     The last loop runs in stages, which keep its scalar right.
      program falsei
      parameter (n = 60)
      integer a(n), b(n), c(3,n), p(n), t
c$    SINGLECOPY a(SPLIT RING), b(SCATTER RING)
c$    MULTICOPY c(*, SPLIT RING)
      do 10 i = 1, n
         a(i) = i
         b(i) = 2*i
         c(1,i) = 3*i
         c(2,i) = 1
         c(3,i) = 2
   10 p(i) = i
      t = 5
      do 90 it = 1, 8
         p(50) = merge(2, 50, it .eq. 3 .or. it .gt. 5)
c$    LOOP SPLIT RING INDEPENDENT
         do 20 i = 1, n
   20    a(p(i)) = mod(b(i) + i, 1009)
c$    LOOP SPLIT RING INDEPENDENT
         do 30 i = 1, n
   30    call bump(b, p, i)
c$    LOOP SPLIT RING INDEPENDENT
         do 40 i = 2, n
   40    a(i) = mod(a(i-1) + b(i), 1009)
c$    LOOP SCATTER RING INDEPENDENT
         do 50 i = 1, n - 1
   50    b(i) = mod(b(i+1) + a(i), 1009)
c$    LOOP SPLIT RING INDEPENDENT
         do 60 i = 1, n
   60    call column(c, p, i)
c$    LOOP SPLIT RING INDEPENDENT
         do 70 i = 1, n
            if (p(50) .eq. i .and. i .lt. 9) t = a(i)
            a(i) = a(i) + t + c(3,i)
   70    continue
         print *, a(2), a(50), a(n), b(2), b(50), c(3,2), t
   90 continue
      end

      subroutine bump(x, p, i)
      integer x(*), p(*)
      x(p(i)) = mod(3*x(p(i)) + i, 1009)
      end

      subroutine column(x, p, i)
      integer x(3,*), p(*)
      k = p(i)
      if (x(1,k) .lt. 0) k = 1
      do 10 l = 1, 3
   10 x(l,k) = mod(7*x(l,k) + i + l, 1009)
      end
