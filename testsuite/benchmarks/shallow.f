c     Linear waves with drag in a closed basin, on a staggered grid.
c     small: n=200 steps=5
      program shalow
      implicit none
      integer n, steps
      parameter (n = 1000, steps = 200)
      double precision h(n,n), u(n,n), v(n,n), fu(n,n), fv(n,n), s
      common /basin/ h, u, v, fu, fv
c$oxy SINGLECOPY h(*, SPLIT RING), u(*, SPLIT RING), v(*, SPLIT RING)
c$oxy SINGLECOPY fu(*, SPLIT RING), fv(*, SPLIT RING)
      integer i, j, it
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 10 j = 1, n
      do 10 i = 1, n
         h(i,j) = 1.0d0 + dble(mod(3*i + 7*j + i*j, 97)) / 2000.0d0
         u(i,j) = 0.0d0
         v(i,j) = 0.0d0
         fu(i,j) = 0.0d0
         fv(i,j) = 0.0d0
   10 continue
      do 20 it = 1, steps
         call fluxes(n, 0.1d0, h, u, v, fu, fv)
   20 continue
      s = 0.0d0
c$omp parallel do reduction(+: s)
c$oxy LOOP SPLIT RING REDUCE(SUM: s)
      do 30 j = 1, n
      do 30 i = 1, n
         s = s + dble(i + 2*j)*(u(i,j)**2 + v(i,j)**2)
   30 continue
      write (*,'(a,1p,2e15.7)') 'energy', s, h(n/2,n/3)
      end

      subroutine fluxes(n, dt, h, u, v, fu, fv)
      implicit none
      integer n, i, j
      double precision dt, h(n,n), u(n,n), v(n,n), fu(n,n), fv(n,n)
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 10 j = 2, n-1
      do 10 i = 2, n-1
         u(i,j) = 0.999d0*u(i,j) - dt*(h(i,j) - h(i-1,j))
         v(i,j) = 0.999d0*v(i,j) - dt*(h(i,j) - h(i,j-1))
   10 continue
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 20 j = 2, n-1
      do 20 i = 2, n-1
         fu(i,j) = 0.5d0*(h(i,j) + h(i-1,j))*u(i,j)
         fv(i,j) = 0.5d0*(h(i,j) + h(i,j-1))*v(i,j)
   20 continue
c$omp parallel do
c$oxy LOOP SPLIT RING
      do 30 j = 1, n-1
      do 30 i = 1, n-1
         h(i,j) = h(i,j)
     &      - dt*(fu(i+1,j) - fu(i,j) + fv(i,j+1) - fv(i,j))
   30 continue
      end
