c     An iteration after the one that stops never ends.
c     grids: 1x1 1x2 2x3
c     flags: -O2
c     flags: --check
c     status: 3
      program late
      integer p(20), c(20), t(20), i
c$    SINGLECOPY c(SCATTER RING)
      do i = 1, 20
         p(i) = i
         t(i) = -i
      end do
      p(2) = 60
      p(3) = 0
      p(18) = 0
      print *, 'start'
c$    LOOP SCATTER RING
      do i = 1, 20
         call climb(p(i), c(i))
         if (c(i) .eq. 1) then
            print *, 'one step', i
            stop 3
         end if
      end do
      print *, c
      end

      subroutine climb(step, count)
      integer step, count, height
      height = 0
      count = 0
   10 height = height + step
      count = count + 1
      if (height .lt. 50) goto 10
      end
