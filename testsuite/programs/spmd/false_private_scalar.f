c     A scalar that was set before the loop, and is set only sometimes in it.
c     flags: --check
c     grids: 1x1 2x2
c     status: 2
c     stderr: PRIVATE is false: iteration i = 17 reads t, which iteration i = 16 wrote
      program check
      integer a(20), p(20), t, i
c$    SINGLECOPY a(SPLIT RING)
      do 10 i = 1, 20
         p(i) = i
   10 continue
      p(17) = 5
      t = 0
c$    LOOP SPLIT RING PRIVATE(t)
      do 20 i = 1, 20
         if (p(i) .eq. i) t = i
         a(i) = t
   20 continue
      write (*, *) a(17)
      end
