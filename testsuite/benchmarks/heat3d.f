c     The heat equation in a cube, by a 7-point stencil and a copy.
c     small: n=24 steps=4
      program heat3d
      implicit none
      integer n, steps
      parameter (n = 160, steps = 100)
      double precision u(n,n,n), v(n,n,n), s
      common /cube/ u, v
c$oxy SINGLECOPY u(*, *, SPLIT RING), v(*, *, SPLIT RING)
      integer i, j, k, it
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 10 k = 1, n
      do 10 j = 1, n
      do 10 i = 1, n
         u(i,j,k) = dble(mod(7*i + 13*j + 5*k + i*k, 101)) / 100.0d0
   10 continue
      do 40 it = 1, steps
c$omp parallel do
c$oxy LOOP SPLIT RING
         do 20 k = 2, n-1
         do 20 j = 2, n-1
         do 20 i = 2, n-1
            v(i,j,k) = 0.4d0*u(i,j,k) + 0.1d0*(u(i-1,j,k) + u(i+1,j,k)
     &         + u(i,j-1,k) + u(i,j+1,k) + u(i,j,k-1) + u(i,j,k+1))
   20    continue
c$omp parallel do
c$oxy LOOP SPLIT RING
         do 30 k = 2, n-1
         do 30 j = 2, n-1
         do 30 i = 2, n-1
            u(i,j,k) = v(i,j,k)
   30    continue
   40 continue
      s = 0.0d0
c$omp parallel do reduction(+: s)
c$oxy LOOP SPLIT RING REDUCE(SUM: s)
      do 50 k = 1, n
      do 50 j = 1, n
      do 50 i = 1, n
         s = s + dble(i + 2*j + 3*k)*u(i,j,k)**2
   50 continue
      write (*,'(a,1p,2e15.7)') 'heat', s, u(n/2,n/3,n/4)
      end
