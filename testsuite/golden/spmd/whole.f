c     A scalar is carried between iterations, so the loop runs whole.
      program whole
      real x(8)
c$    SINGLECOPY x(SCATTER RING)
      seed = 1
c$    LOOP SCATTER RING
      do 10 i = 1, 8
         seed = cos(5*seed)
   10 x(i) = seed
      print *, x(8)
      end
