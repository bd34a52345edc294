c     A constant turns the update of a reduction into no change at all.
      program idle
      integer one, p
      parameter (one = 1)
      p = 3
c$    LOOP SPLIT RING REDUCE(PRODUCT: p)
      do 10 i = 1, 8
         p = p*one
   10 continue
      print *, p
      end
