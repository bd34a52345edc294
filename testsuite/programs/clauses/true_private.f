c     Scratch arrays that are filled in ways that cannot be proved, and
c     a scalar that is set and read under the same test.
c     expect: shared
c     stats: symbol_handler_runs <= 0
c     stats: shared_iterations >= 1000
      program truep
      parameter (n = 96, m = 40)
      integer a(n,m), ix(n), jx(n,m), w(n), h(n), t, s
      common /heap/ h
c$    SINGLECOPY a(*, SCATTER RING)
      do 10 j = 1, m
      do 10 i = 1, n
         ix(i) = mod(5*i, n) + 1
         jx(i,j) = mod(7*i + j, n) + 1
   10 a(i,j) = mod(i*j, 11)
      do 90 it = 1, 5
c        Every iteration fills w in the same way.
c$    LOOP SCATTER RING PRIVATE(w)
         do 30 j = 1, m
            do 20 i = 1, n
   20       w(ix(i)) = a(i,j)
            do 30 i = 1, n
   30    a(i,j) = mod(w(i) + i, 101)
c        Each in its own way, which changes in the fourth sweep.
         if (it .eq. 4) then
            jx(1,7) = jx(2,7)
            jx(2,7) = 15
         end if
c$    LOOP SCATTER RING PRIVATE(w)
         do 50 j = 1, m
            do 40 i = 1, n
   40       w(jx(i,j)) = a(i,j) + it
            do 50 i = 2, n
               w(i) = mod(w(i) + w(i-1), 103)
   50    a(i,j) = w(i)
c        Only the callee touches h.
c$    LOOP SCATTER RING PRIVATE(h)
         do 60 j = 1, m
   60    call sort(a(1,j), n - mod(j, 5))
c$    LOOP SCATTER RING PRIVATE(t)
         do 70 j = 1, m
            if (a(n,j) .gt. 90) t = a(1,j) + j
            if (a(n,j) .gt. 95) a(2,j) = t
   70    continue
c$    LOOP SCATTER RING
         do 80 j = 1, m
   80    a(3,j) = a(3,j) + j
   90 continue
      s = 0
      do 100 j = 1, m
      do 100 i = 1, n
  100 s = mod(31*s + a(i,j), 1000003)
      print *, s
      end

      subroutine sort(c, len)
      integer c(len), h(96)
      common /heap/ h
      do 30 k = 1, len
         do 10 j = k - 1, 1, -1
            if (h(j) .le. c(k)) go to 20
            h(j+1) = h(j)
   10    continue
   20    h(j+1) = c(k)
   30 continue
      do 40 k = 1, len
   40 c(k) = h(k)
      end
