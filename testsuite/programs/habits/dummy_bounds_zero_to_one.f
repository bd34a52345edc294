c     A dummy declared (0:1) or (n,2) is used far past its last bound.
c     grids: 1x1 1x2 1x3 2x2
      program past
      double precision w(0:63), a(8,16)
c$    SINGLECOPY w(SPLIT RING), a(*,SPLIT RING)
      call ramp(w, 63)
      call table(a, 8, 16, w)
      s = 0
      do 10 j = 1, 16
         s = s + a(3,j)
   10 continue
      write (*, '(4f9.1)') w(2), w(63), a(8,16), s
      end
      subroutine ramp(w, n)
      double precision w(0:1)
c$    LOOP SPLIT RING
      do 10 i = 0, n
         w(i) = 2*i + 1
   10 continue
      end
      subroutine table(a, m, n, w)
      double precision a(m,2), w(0:1)
c$    LOOP SPLIT RING
      do 20 j = 1, n
         do 10 i = 1, m
            a(i,j) = w(63-j) + i
   10    continue
   20 continue
      end
