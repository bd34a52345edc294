c     expect: shared
c     flags: -O0
c     flags: -O3
c     Only the iterations at a PE's edges add to what another adds to.
c     The others make their updates at once, but for those of e.
      program fluxes
      parameter (m = 30, n = m*m, ne = 2*m*(m-1))
      real u(n), r(n), g(m,m)
      integer ia(ne), ib(ne)
c$oxy SINGLECOPY u(SPLIT RING), r(SPLIT RING), g(*, SPLIT RING)
      k = 0
      do i = 1, n
        u(i) = 1.0/i
        r(i) = 0.3
        do l = 1, m, m-1
          if (i+l .le. n .and. (l .gt. 1 .or. mod(i,m) .ne. 0)) then
            k = k+1
            ia(k) = i
            ib(k) = i+l
          end if
        end do
      end do
      g = 0.7
      e = 0
      do it = 1, 2
c$oxy LOOP SPLIT RING
        do k = ne, 1, -1
          f = u(ib(k))-u(ia(k))
          r(ia(k)) = r(ia(k))+f
          if (mod(k,2) .eq. it-1) r(ib(k)) = r(ib(k))-f
          e = e+f*f
        end do
c$oxy LOOP SPLIT RING
        do j = 1, m-1
          do i = 1, m
            g(i,j) = g(i,j)+e/(i+j)
            g(i,j+1) = g(i,j+1)-e/(i*j)
          end do
        end do
      end do
      print '(5es16.8)', e, r(1:n:7), g(3,:)
      end
