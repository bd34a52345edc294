c     A routine fills a table in its first call. The iterations after
c     that one are shared out, and all of them in the second sweep.
c     expect: shared
c     stats: shared_iterations >= 199
      program once
      parameter (n = 100)
      double precision a(n), lookup
c$    SINGLECOPY a(SPLIT RING)
      do 20 it = 1, 2
c$    LOOP SPLIT RING
         do 10 i = n, 1, -1
   10    a(i) = it*lookup(i)
         print *, a(1), a(50), a(n), i
   20 continue
      end

      double precision function lookup(i)
      double precision table(16)
      logical first
      save first, table
      data first /.true./
      if (first) then
         print *, 'filling the table'
         do 10 k = 1, 16
   10    table(k) = sqrt(dble(k + i))
         first = .false.
      end if
      lookup = i*table(mod(i, 16) + 1)
      end
