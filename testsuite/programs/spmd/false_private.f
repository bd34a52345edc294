c     An iteration reads scratch space that the one before it wrote.
c     flags: --check
c     grids: 1x1 2x2
c     status: 2
c     stderr: false_private.f:14: PRIVATE is false: iteration i = 17 reads w(2), which iteration i = 16 wrote
      program check
      integer a(20), p(20), w(4), i
c$    SINGLECOPY a(SPLIT RING)
      do 10 i = 1, 20
         a(i) = i
         p(i) = i
   10 continue
      p(17) = 5
c$    LOOP SPLIT RING PRIVATE(w)
      do 20 i = 1, 20
         if (p(i) .eq. i) w(2) = i
         a(i) = w(2)
   20 continue
      write (*, *) a(5)
      end
