c     Each cause for which a directive is not honoured.
      program whole
      integer a(40), b(40), ix(40), flat(40), seed
      real c(10,10)
c$    SINGLECOPY a(SPLIT RING), ix(SPLIT RING)
c$    SINGLECOPY b(SPLIT RING)
c$    SINGLECOPY c(*, SPLIT RING)
      equivalence (b, flat)
      seed = 1
c$    LOOP SPLIT RING
      do 10 i = 1, 40
         seed = 99*cos(5.0*seed)
         a(i) = seed
   10 continue
c$    LOOP SPLIT RING
      do 20 i = 1, 40
         rewind a(i)
         if (a(i) .eq. 7) go to 30
   20 continue
   30 continue
c$    LOOP SPLIT RING
      do 40 i = 2, 40
         ix(i) = a(ix(i-1))
   40 continue
c$    LOOP SPLIT RING
      do 50 i = 1, 40
         call sort(a(i), ix)
   50 continue
      call other(c, 5)
      print *, flat, a
      end

      subroutine sort(x, ix)
      integer x(*), ix(*)
      do 10 k = 1, 3
         x(ix(k)) = k
   10 continue
      end

      subroutine other(c, ld)
      real c(ld,*)
      c(1,1) = 0
      end
