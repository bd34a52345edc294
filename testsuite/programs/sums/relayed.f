c     expect: shared
c     flags: -O0
c     flags: -O3
c     stats: bytes <= 500000
c     Sums of columns pass their totals on, in place of far more terms.
      program relay
      parameter (m = 200, n = 520)
      real a(m,n), b(m,n), c(m,n), x(n), y(m), z(m,2), w(m)
c$oxy SINGLECOPY a(*, SPLIT RING), w(SPLIT ROWWISE)
c$oxy SINGLECOPY b(SPLIT ROWWISE, SCATTER COLWISE)
c$oxy MULTICOPY c(*, SCATTER(40) RING)
      x = [(mod(j,5)/3.0, j = 1, n)]
c$oxy LOOP SPLIT RING
      do j = 1, n
        do i = 1, m
          a(i,j) = 1.0/(i+j)
        end do
      end do
c$oxy LOOP SCATTER COLWISE
      do j = 1, n
c$oxy LOOP SPLIT ROWWISE
        do i = 1, m
          b(i,j) = 1.0/(i+2*j)
        end do
      end do
c$oxy LOOP SCATTER(40) RING
      do j = 1, n
        do i = 1, m
          c(i,j) = 1.0/(3*i+j)
        end do
      end do
      y = 0.1
      z = 0.3
      w = 0.7
      do it = 1, 3
c$oxy LOOP SPLIT RING
        do j = 1, n
          if (x(j) .ne. 0) then
            t = it*x(j)
            do i = 1, m
              y(i) = y(i)+t*a(i,j)
            end do
          end if
        end do
c       One column at a time, the totals could not be relayed.
c$oxy LOOP SCATTER COLWISE
        do j = it, n
c$oxy LOOP SPLIT ROWWISE
          do i = it, m
            b(i,j) = b(i,j)+x(j)
            w(i) = w(i)-b(i,j)
          end do
        end do
c$oxy LOOP SCATTER(40) RING
        do j = n, 2, -2
          do i = m, 1, -1
            z(i,1) = z(i,1)+c(i,j)*y(i)
            z(m+1-i,2) = z(m+1-i,2)+c(i,j)
          end do
        end do
c       Two strips add to one total, so these terms must be sent.
c$oxy LOOP SCATTER(40) RING
        do j = 30, 50
          do i = 1, m
            z(i,1) = z(i,1)+c(i,j)*y(i)
            z(m+1-i,1) = z(m+1-i,1)+c(i,j)
          end do
        end do
      end do
c     The plain loop must not become part of the nest.
      do k = 1, 2
c$oxy LOOP SPLIT RING
        do j = 1, n
          do i = 1, m
            z(i,k) = z(i,k)+k*a(i,j)
          end do
        end do
      end do
      print '(5es16.8)', (y(i), w(i), z(i,1), z(i,2), b(i,i), i=1,m,9)
      end
