c     LOC gives addresses whose differences are offsets in one pool.
      program pool
      double precision heap(40)
      integer mark(6)
      common /store/ heap, mark
      integer*8 gap
      do 10 i = 1, 40
         heap(i) = i * 0.5d0
   10 continue
      gap = loc(mark) - loc(heap)
      write (*, '(i6)') gap
      call where(heap(13))
      call where(heap(31))
      end
      subroutine where(piece)
      double precision piece(*), heap(40)
      common /store/ heap, mark(6)
      k = (loc(piece) - loc(heap)) / 8 + 1
      write (*, '(i4,2f6.1)') k, heap(k), piece(2)
      end
