c     Reductions of one value from each of n PEs. The kinds are:
c     1 a sum along a row, 2 a sum over all PEs, 3 the absolute maximum
c     and its index along a row, 4 the same over all PEs.
c     Input:  trials n kind
      program reduce
      implicit none
      double precision x(1024), s, big
      integer trials, n, kind, i, k, at, total
      read (*, *) trials, n, kind
      do 10 i = 1, n
         x(i) = mod(7*i, 11)
   10 continue
      at = 0
      total = 0
      do 60 k = 1, trials
         s = 0
         big = -1
         if (kind .eq. 1) then
c$    LOOP SPLIT COLWISE REDUCE(SUM: s)
            do 20 i = 1, n
               s = s + x(i)
   20       continue
         else if (kind .eq. 2) then
c$    LOOP SPLIT RING REDUCE(SUM: s)
            do 30 i = 1, n
               s = s + x(i)
   30       continue
         else if (kind .eq. 3) then
c$    LOOP SPLIT COLWISE REDUCE(MAXLOC: big, at)
            do 40 i = 1, n
               if (abs(x(i)) .gt. big) then
                  big = abs(x(i))
                  at = i
               end if
   40       continue
         else
c$    LOOP SPLIT RING REDUCE(MAXLOC: big, at)
            do 50 i = 1, n
               if (abs(x(i)) .gt. big) then
                  big = abs(x(i))
                  at = i
               end if
   50       continue
         end if
         total = total + at + int(s)
   60 continue
      print *, total
      end
