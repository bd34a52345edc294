c     Reductions whose updates call functions.
c     expect: shared
      program calls
      parameter (n = 40)
      real a(n)
      logical all, any
c$    SINGLECOPY a(SPLIT RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
         a(i) = mod(11*i, 17) - 7
   10 continue
      big = 0
      low = 99
      all = .true.
      any = .false.
c$    LOOP SPLIT RING REDUCE(MAXLOC: big, k) REDUCE(MIN: low)
c$&        REDUCE(AND: all) REDUCE(OR: any)
      do 20 i = 1, n
         if (2*square(a(i)) .gt. big) then
            k = i
            big = 2*square(a(i))
         end if
         if (a(i) .gt. 0 .and. inverse(a(i)) .lt. low)
     &      low = inverse(a(i))
         all = all .and. square(a(i)) .lt. 70 .and. square(a(i)) .ge. 0
         any = any .or. i .eq. 0 .or. square(a(i)) .eq. 49
   20 continue
      print *, big, k, low, all, any
      end

      function square(x)
      square = x*x
      end

      function inverse(x)
      inverse = 100/x
      end
