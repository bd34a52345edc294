c     Sums of damped waves, and one long quadrature: EXP, SIN and LOG.
c     small: n=70 m=30 points=1000
      program waves
      implicit none
      integer n, m, points
      parameter (n = 20000, m = 1500, points = 20000000)
      double precision y(n), x, s, t
c$oxy SINGLECOPY y(SPLIT RING)
      integer i, k
c$omp parallel do private(x, s)
c$oxy LOOP SPLIT RING
      do 20 i = 1, n
         x = dble(i) / dble(n)
         s = 0.0d0
         do 10 k = 1, m
            s = s + exp(-0.002d0*dble(k)*x)*sin(dble(k)*x)
   10    continue
         y(i) = s
   20 continue
      t = 0.0d0
c$omp parallel do private(x) reduction(+: t)
c$oxy LOOP SPLIT RING REDUCE(SUM: t)
      do 30 i = 1, points
         x = (dble(i) - 0.5d0) / dble(points)
         t = t + log(1.0d0 + x)*cos(x)
   30 continue
      write (*,'(a,1p,3e15.7)') 'waves', y(n/3), y(n), t / dble(points)
      end
