c     A nested loop sums into an element of one member, while it reads
c     another. The second time it reads on into that element.
c     expect: shared
      parameter (n=64)
      common /c/ a(n), b(n)
c$    SINGLECOPY a(SPLIT RING)
      read (*,*) inside
      do 30 m = inside, inside + 3, 3
c$    LOOP SPLIT RING
      do 10 i = 1, n
      a(i) = i
   10 b(i) = 1
      call rows(a, b, m)
      print *, b(1), b(2), b(3)
      do 20 j = 1, 3
      b(j) = 0
c$    LOOP SPLIT RING
      do 20 i = 1, m
   20 b(j) = b(j) + a(i)
   30 print *, b(1), b(2), b(3)
      end

      subroutine rows(x, y, m)
      real x(*), y(*)
      do 10 j = 1, 3
      y(j) = 0
c$    LOOP SPLIT RING
      do 10 i = 1, m
   10 y(j) = y(j) + x(i)*j
      end
