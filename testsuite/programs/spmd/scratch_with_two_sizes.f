c     The scratch line is filled to `n` and read to `last+1`. Only the
c     set-up says that these are the same, and one call has them differ.
c     expect: shared
c     stats: symbol_handler_runs <= 0
      program sizes
      implicit none
      integer u(30,40), line(30), n, first, last
      common /all/ u, line, n, first, last
c$    SINGLECOPY u(*, SPLIT RING)
      integer i, j
      n = 24
      first = 2
      last = n - 1
      do j = 1, 40
         do i = 1, 30
            u(i,j) = mod(7*i + 13*j + i*j, 31)
         end do
      end do
      do i = 1, 30
         line(i) = -i
      end do
      call smooth
      call show
      last = n + 2
      call smooth
      call show
      n = 30
      first = 4
      call smooth
      call show
      end

      subroutine smooth
      implicit none
      integer u(30,40), line(30), n, first, last
      common /all/ u, line, n, first, last
      integer i, j
c$    LOOP SPLIT RING
      do j = 1, 40
         do i = 1, n
            line(i) = 3*u(i,j) + j
         end do
         do i = first, last
            u(i,j) = mod(line(i+1) - line(i-1) + 1000, 37)
         end do
      end do
      end

      subroutine show
      implicit none
      integer u(30,40), line(30), n, first, last
      common /all/ u, line, n, first, last
      integer i, j, total
      total = 0
      do j = 1, 40
         do i = 1, 30
            total = total + u(i,j)*(i + 2*j)
         end do
      end do
      print *, total, line(1), line(24), line(27)
      end
