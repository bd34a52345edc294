c     Private scratch space is read after its loop.
c     flags: --check
c     grids: 1x1 2x2
c     status: 2
c     stderr: PRIVATE is false: iteration i = 20 wrote w(2), which is read after the loop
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
         w(2) = i
         a(i) = w(2)
   20 continue
      a(5) = w(2)
      write (*, *) a(5)
      end
