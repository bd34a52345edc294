c     Two iterations write one element, through a call.
c     flags: --check
c     grids: 1x1 2x2
c     status: 2
c     stderr: false_independent.f:14: INDEPENDENT is false: iteration i = 17 writes a(5), which iteration i = 5 wrote
      program check
      integer a(20), p(20), w(4), i
c$    SINGLECOPY a(SPLIT RING)
      do 10 i = 1, 20
         a(i) = i
         p(i) = i
   10 continue
      p(17) = 5
c$    LOOP SPLIT RING INDEPENDENT
      do 20 i = 1, 20
         call put(a, p(i), i)
   20 continue
      write (*, *) a(5)
      end

      subroutine put(x, k, v)
      integer x(*), k, v
      x(k) = v
      end
