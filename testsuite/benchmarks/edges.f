c     Diffusion on an unstructured mesh: fluxes along the edges are
c     summed into the nodes at their ends.
c     small: n=500 steps=4
      program edges
      implicit none
      integer n, m, steps
      parameter (n = 400000, steps = 200)
      parameter (m = 4*n)
      double precision x(n), res(n), w(m), f, s
      integer from(m), to(m), i, e, it
      common /mesh/ x, res, w, from, to
c$oxy SINGLECOPY x(SPLIT RING), res(SPLIT RING), w(SPLIT RING)
c$oxy SINGLECOPY from(SPLIT RING), to(SPLIT RING)
c$oxy LOOP SPLIT RING
      do 10 e = 1, m
         from(e) = (e + 3) / 4
         to(e) = mod(from(e) + mod(37*mod(e, 9973), 401), n) + 1
         w(e) = dble(1 + mod(e, 7)) / 100.0d0
   10 continue
c$oxy LOOP SPLIT RING
      do 20 i = 1, n
         x(i) = dble(mod(31*i, 101)) / 100.0d0
         res(i) = 0.0d0
   20 continue
      do 50 it = 1, steps
c$omp parallel do private(f) reduction(+: res)
c$oxy LOOP SPLIT RING REDUCE(SUM: res)
         do 30 e = 1, m
            f = w(e)*(x(to(e)) - x(from(e)))
            res(from(e)) = res(from(e)) + f
            res(to(e)) = res(to(e)) - f
   30    continue
c$omp parallel do
c$oxy LOOP SPLIT RING
         do 40 i = 1, n
            x(i) = x(i) + 0.01d0*res(i)
            res(i) = 0.0d0
   40    continue
   50 continue
      s = 0.0d0
c$oxy LOOP SPLIT RING REDUCE(SUM: s)
      do 60 i = 1, n
         s = s + dble(mod(i, 13))*x(i)**2
   60 continue
      write (*,'(a,1p,2e15.7)') 'nodes', s, x(n/2)
      end
