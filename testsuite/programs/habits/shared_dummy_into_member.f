c     Shared loops whose dummy runs on into a member that they also name.
c     expect: shared
      parameter (n=64)
      common /c/ a(n), b(n), c(n), s
c$    SINGLECOPY a(SPLIT RING), b(SPLIT RING), c(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
      a(i) = i
      b(i) = 2*i
   10 c(i) = 0
      call reads(a, b, n)
      print *, b(1), b(n/2), b(n)
      call writes(a, 2*n)
      print *, a(n), b(1), b(n/2), b(n)
      s = 1
      call scales(c, n+1)
      print *, c(1), c(n), s
      call serial(a, 2*n)
c$    LOOP SPLIT RING
      do 20 i = 2, n
   20 c(i) = b(i-1) + a(i)
      print *, c(2), c(n/2), c(n)
      end

c     Each iteration reads what the one before wrote.
      subroutine reads(w, v, n)
      real w(*), v(n)
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 v(i) = w(n+i-1) + 1
      end

      subroutine writes(w, m)
      parameter (n=64)
      real w(m)
      common /c/ a(n), b(n), c(n), s
c$    LOOP SPLIT RING
      do 10 i = 1, m
   10 w(i) = b(1) + i
      end

      subroutine scales(w, m)
      parameter (n=64)
      real w(m)
      common /c/ a(n), b(n), c(n), s
c$    LOOP SPLIT RING
      do 10 i = m, 1, -1
   10 w(i) = s + i
      end

      subroutine serial(w, m)
      parameter (n=64)
      real w(m)
      common /c/ a(n), b(n), c(n), s
      do 10 i = 1, m
   10 w(i) = b(n/2) - i
      end
