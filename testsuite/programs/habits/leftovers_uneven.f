c     Each iteration uses less of the scratch array than the one before,
c     so a walk backwards finds what several of them left.
c     grids: 1x1 1x2 2x2 1x5
      program uneven
      parameter (n = 16)
      integer work, back, a(n)
      common /c/ work(n), back(2)
c$    SINGLECOPY a(SPLIT RING)
      data back /1, 2/
      read (*,*) first
c$    LOOP SPLIT RING
      do 20 j = 1, n
        do 10 i = 1, n + 1 - j
   10     work(i) = 100*j + i
        a(j) = 0
        do 20 i = 1, n + 1 - j
   20     a(j) = a(j) + work(i)
      print '(9i6)', (back(k), k = int(first), 2), a
      end
