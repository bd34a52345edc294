c     An iteration after the one that stops divides by zero, or reads far outside an array.
c     grids: 1x1 1x2 2x3
c     flags: -O2
c     flags: --check
c     status: 3
      program late
      integer p(20), c(20), t(20), i
c$    SINGLECOPY c(SPLIT RING)
      do i = 1, 20
         p(i) = i
         t(i) = -i
      end do
      p(5) = -1
      p(15) = 0
      p(18) = 2000000000
      print *, 'start'
c$    LOOP SPLIT RING
      do i = 1, 20
         if (p(i) .lt. 0) then
            print *, 'negative', i
            stop 3
         end if
         c(i) = 100/p(i) + t(p(i))
      end do
      print *, c
      end
