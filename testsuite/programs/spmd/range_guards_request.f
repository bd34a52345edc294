c     Whether the nest asks for flag(1) depends on the range of an index
c     array, so every PE must have found that range first.
c     expect: shared
      program guards
      integer link(4), flag(2), a(2), i, pick
c$    SINGLECOPY link(SCATTER ROWWISE), flag(SPLIT RING), a(SPLIT RING)
      common /block/ before(30), link, after(8)
c$    LOOP SCATTER ROWWISE
      do i = 1, 4
         link(i) = 1 + mod(i, 2)
      end do
c$    LOOP SPLIT RING
      do i = 1, 2
         flag(i) = 4*i
         a(i) = i
      end do
c$    LOOP SPLIT RING
      do i = 1, 2
         if (link(i) .gt. 1) a(i) = a(i) + pick(link, flag, 1)
      end do
      print *, a
      end

      integer function pick(link, flag, k)
      integer link(1), flag(1), k, m
      m = 1
      pick = 5
      if (mod(flag(m), 4) .eq. 0) then
         m = 1 + mod(iand(k, 1023), 1)
         if (link(link(m)) .lt. link(k)) pick = 10
      end if
      end
