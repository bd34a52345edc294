c     A NaN reaches a running MAX or MIN, and 0 is greater than -0, at
c     every level and on every grid. gfortran leaves both open, and
c     its answers vary with the level, so these are IEEE 754's.
c     expect: shared
c     flags: -O0
c     flags: -O3
      program runs
      parameter (n = 203)
      double precision x(n), big, small, rows(3)
c$    SINGLECOPY x(SCATTER RING)
      character*4 text
      text = '0.0'
      read (text, *) zero
      do 40 k = 1, 3
         do 10 i = 1, n
            x(i) = -mod(7*i, 31) - 1
            if (k .eq. 2 .and. i .gt. n-3) x(i) = zero/zero
            if (k .eq. 3 .and. i .gt. 50) x(i) = -zero
            if (k .eq. 3 .and. i .gt. n-3) x(i) = zero
   10    continue
         big = -99
         small = 99
         single = 0
         do 20 j = 1, 3
   20    rows(j) = -99
c$       LOOP SCATTER RING
         do 30 i = 1, n
            big = max(big, x(i), x(i) - 1)
            small = min(small, -x(i))
            single = max(dble(single), abs(x(i)))
            rows(mod(i,3) + 1) = max(rows(mod(i,3) + 1), x(i))
   30    continue
         print '(6f8.1,l2)', big, small, single, rows, big .ne. big
   40 continue
      end
