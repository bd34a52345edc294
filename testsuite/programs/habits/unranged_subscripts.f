c     expect: shared
c     Subscripts whose range cannot be found ahead: from reals, from a
c     conditional counter, and from an index array that the loop changes.
c     They keep to their columns in the first pass, and not in the second.
      program unrang
      parameter (n = 12)
      integer a(n,n), b(n,n), list(n,n), next(n,n), total
c$    SINGLECOPY a(*, SPLIT RING), b(*, SPLIT RING)
c$    MULTICOPY list(*, SCATTER RING), next(*, SPLIT RING)
      do 90 ipass = 0, 1
        x = 1.5*ipass
c$      LOOP SPLIT RING
        do 10 j = 1, n
        do 10 i = 1, n
          a(i,j) = i + 100*j
          b(i,j) = j
          list(i,j) = 0
   10     next(i,j) = i
        total = 7
        last = 0
c$      LOOP SPLIT RING
        do 20 j = 2, n
        do 20 i = 1, n
          b(i,j) = b(i,j) + a(int(i-x),j)
          if (mod(b(i,j),5) .eq. 0) last = i + n*j
   20     total = total + b(i,j)
        print '(12i6)', (b(1,j), j = 1, n), total, last, i, j
c$      LOOP SCATTER RING
        do 40 j = 1, n - 1
          k = 0
          do 30 i = 1, n
            if (mod(a(i,j),3) .ne. 0) then
              k = k + 1 + ipass
              list(k,j) = 2*list(k,j) + a(i,j)
            end if
   30     continue
   40   continue
        print '(12i6)', list
c$      LOOP SPLIT RING
        do 50 j = 1, n - 1
        do 50 i = 1, n
          next(i,j) = next(i,j) + 3*ipass
   50     a(next(i,j),j) = a(i,j) + 1
        print '(12i6)', a
   90 continue
      end
