c     Implicit diffusion by alternating directions: a tridiagonal solve
c     along every column, then along every row.
c     small: n=53 steps=3
      program adi
      implicit none
      integer n, steps
      parameter (n = 1000, steps = 40)
      double precision u(n,n), r(n,n), c(n), d(n), t, s
      common /grid/ u, r
c$oxy SINGLECOPY u(*, SPLIT RING), r(*, SPLIT RING)
      integer i, j, it
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 10 j = 1, n
      do 10 i = 1, n
         u(i,j) = dble(mod(7*i + 13*j + i*j, 101)) / 100.0d0
         r(i,j) = 0.2d0 + dble(mod(i + 3*j, 17)) / 100.0d0
   10 continue
      do 80 it = 1, steps
c$omp parallel do private(c, d, t)
c$oxy LOOP SPLIT RING
         do 40 j = 1, n
            c(1) = -r(1,j) / (1.0d0 + r(1,j))
            d(1) = u(1,j) / (1.0d0 + r(1,j))
            do 20 i = 2, n
               t = 1.0d0 / (1.0d0 + r(i,j)*(2.0d0 + c(i-1)))
               c(i) = -r(i,j)*t
               d(i) = (u(i,j) + r(i,j)*d(i-1))*t
   20       continue
            u(n,j) = d(n)
            do 30 i = n-1, 1, -1
               u(i,j) = d(i) - c(i)*u(i+1,j)
   30       continue
   40    continue
c$omp parallel do private(c, d, t)
c$oxy LOOP SPLIT RING
         do 70 i = 1, n
            c(1) = -r(i,1) / (1.0d0 + r(i,1))
            d(1) = u(i,1) / (1.0d0 + r(i,1))
            do 50 j = 2, n
               t = 1.0d0 / (1.0d0 + r(i,j)*(2.0d0 + c(j-1)))
               c(j) = -r(i,j)*t
               d(j) = (u(i,j) + r(i,j)*d(j-1))*t
   50       continue
            u(i,n) = d(n)
            do 60 j = n-1, 1, -1
               u(i,j) = d(j) - c(j)*u(i,j+1)
   60       continue
   70    continue
   80 continue
      s = 0.0d0
c$omp parallel do reduction(+: s)
c$oxy LOOP SPLIT RING REDUCE(SUM: s)
      do 90 j = 1, n
      do 90 i = 1, n
         s = s + dble(i + 2*j)*u(i,j)**2
   90 continue
      write (*,'(a,1p,2e15.7)') 'heat', s, u(n/2,n/3)
      end
