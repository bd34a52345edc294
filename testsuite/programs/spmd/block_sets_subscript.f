c     An ON block changes a subscript that it has read. The symbol
c     handler must leave the old value to the executor.
c     grids: 1x1 1x2 2x2
      program block
      parameter (n = 8)
      integer a(n), p(n), s
c$    SINGLECOPY a(SPLIT RING), p(SCATTER RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         a(i) = 10*i
         p(i) = 1 + mod(3*i, n)
   10 continue
      k = 2
c$    START ON a(1)
      s = k
      k = p(k)
      k = p(k)
      s = s + a(k)
c$    END ON
      print *, s
      end
