c     Addresses within one COMMON block leave the loops shared.
c     expect: shared
      double precision a(0:9, 40)
      character*6 names(3)
      common /store/ a, n, names
c$    SINGLECOPY a(*, SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j = 1, 40
         do 10 i = 0, 9
            a(i, j) = i + 100 * j
   10 continue
      print *, loc(a(3, 31)) - loc(a), loc(a(0, 41)) - loc(n),
     &   loc(names(2)(3:)) - loc(n), mod(loc(a), 8_8)
      call gap(a(2, 5), n)
      s = 0
c$    LOOP SPLIT RING
      do 20 j = 1, 40
         s = s + a(9, j)
   20 continue
      print *, s
      end
      subroutine gap(x, n)
      double precision x
      print *, loc(n) - loc(x), x
      end
