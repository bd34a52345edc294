c     The result of a foreign function is the loop's own scalar, so a clause
c     about it is checked, and its last value is kept.
c     grids: 1x2 2x2 1x3
c     flags: -fno-underscoring
      program result
      integer t, u, ffs
      external ffs
c$    PURE ffs
      u = 3
c$    LOOP SPLIT RING PRIVATE(t)
      do 10 j = 1, 16
   10 t = ffs(%val(j))
c$    LOOP SCATTER RING INDEPENDENT
      do 20 j = 1, 12
   20 u = ffs(%val(j))
      print *, t, u
      end
