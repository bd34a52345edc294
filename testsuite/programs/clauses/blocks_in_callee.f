c     A checked loop sees the writes in its callees' ON blocks and PARBLOCKs.
c     grids: 1x2 2x2 1x3
      program blocks
      integer c(3), d(3)
      data c, d /671, 703, 737, 5, 6, 7/
c$    LOOP SPLIT RING
      do i = 1, 6
        call owner(c, i/7 + 1)
      end do
c$    LOOP SPLIT RING
      do i = 1, 6
        call block(d, i/7 + 1)
      end do
      print *, c, d
      end
      subroutine owner(x, k)
      integer x(3)
      do 10 i = k + 1, 3
   10 x(i) = 1
c$    START ON x(2)
      x(1) = mod(next(x, k), 1009)
c$    END ON
      end
      subroutine block(x, k)
      integer x(3)
      do 10 i = k + 1, 3
   10 x(i) = 1
c$    START PARBLOCK
      x(1) = mod(next(x, k), 1009)
c$    END PARBLOCK
      end
      function next(x, k)
      integer x(3)
      next = 6*x(k) + 704
      end
