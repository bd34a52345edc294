c     COPY over an assignment whose subscripts and bounds call functions.
c     expect: shared
      program permut
      integer n, i, j, total, turn, last
      parameter (n = 12)
      integer a(n,n), b(n,n)
c$    SINGLECOPY a(*, SPLIT RING), b(*, SPLIT RING)
      do j = 1, n
         do i = 1, n
            a(i,j) = 100*i + j
            b(i,j) = 0
         end do
      end do
c$    COPY
      do j = 1, n
         do i = 1, last(j, n)
            b(turn(j, n),i) = a(i,turn(j+3, n))
         end do
      end do
      total = 0
      do j = 1, n
         do i = 1, n
            total = total + b(i,j)*(i + 7*j)
         end do
      end do
      print *, total, b(2,1), b(n,3)
      end

      integer function turn(k, n)
      integer k, n
      turn = 1 + mod(5*k, n)
      end

      integer function last(k, n)
      integer k, n
      last = n - mod(k, 3)
      end
