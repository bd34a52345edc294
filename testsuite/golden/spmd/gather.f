c     An irregular loop: its symbol handler leaves out the test of x.
      program gather
      real x(100), y(100)
      integer ix(100)
c$    SINGLECOPY x(SPLIT RING), y(SPLIT RING), ix(SPLIT RING)
      read *, ix, x
c$    LOOP SPLIT RING
      do 10 i = 1, 100
         if (x(i) .gt. 0) y(i) = x(ix(ix(i)))
   10 continue
      print *, y
      end
