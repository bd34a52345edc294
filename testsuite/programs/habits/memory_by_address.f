c     An array that reaches other storage through the difference of two
c     addresses: a block from MALLOC, another COMMON block, a local array.
c     expect: warning at 11
c     flags: -O0
c     flags: -O2
      double precision heap(1), far(5), own(1), near(3), u(40)
      common /pool/ heap /far/ far
      integer*8 block, k
      external fill
c$    SINGLECOPY u(SPLIT RING)
      block = malloc(8 * 40)
      k = (block - loc(heap)) / 8
c$    LOOP SPLIT RING
      do 10 i = 1, 40
         heap(k + i) = i
         u(i) = 2 * i
   10 continue
      print *, total(heap(k + 1), 40), heap(k + 7), u(40)
      call fill(%val(block), 40)
      print *, heap(k + 9), total(%val(block + 8), 2)
      call apply(fill, loc(u(39)))
      call bump(%val(loc(i)))
      print *, u(40), i
      call free(block)
      call fill(heap((loc(far) - loc(heap)) / 8 + 1), 5)
      print *, far(5)
      k = (loc(near) - loc(own)) / 8
      call fill(own(k + 1), 3)
      print *, own(k + 2), near(3)
      call peek(%loc(far(2)), loc(far))
      end
      function total(x, n)
      double precision x(n)
      total = sum(x)
      end
      subroutine fill(x, n)
      double precision x(n)
      do 10 i = 1, n
         x(i) = 10 * i
   10 continue
      end
      subroutine apply(routine, address)
      integer*8 address
      call routine(%val(address), 2)
      end
      subroutine bump(n)
      n = n + 1
      end
      subroutine peek(address, start)
      integer*8 address, start
      print *, address - start
      end
