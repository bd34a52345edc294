c     Scratch space and a temporary in COMMON, which only a dump of the
c     whole block reads after the shared loop.
c     grids: 1x1 1x2 1x3 2x2
      program dumped
      parameter (n = 12)
      integer u(n,n), w(n), t
      common /state/ u, w, t
c$    SINGLECOPY u(*,SPLIT RING)
c$    LOOP SPLIT RING
      do 30 j = 1, n
         t = 3*j
         do 10 i = 1, n
   10    w(i) = i*t
         do 20 i = 1, n
   20    u(i,j) = w(n+1-i)
   30 continue
      call dump(u, n*n + n + 1)
      end

      subroutine dump(x, m)
      integer x(m)
      print '(14i5)', (x(i), i = m-13, m)
      end
