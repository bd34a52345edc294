c     Cholesky factorisation, right-looking, with scattered columns.
c     small: n=203
      program chol
      implicit none
      integer n
      parameter (n = 2200)
      double precision a(n,n), s
      common /mat/ a
c$oxy SINGLECOPY a(*, SCATTER RING)
      integer i, j, k
c$omp parallel do
c$oxy LOOP SCATTER RING
      do 20 j = 1, n
         do 10 i = j, n
            a(i,j) = dble(mod(3*i + 11*j + i*j, 103) - 51) / 100.0d0
   10    continue
         a(j,j) = dble(n)
   20 continue
      do 60 k = 1, n
c$oxy START ON a(*,k)
         a(k,k) = sqrt(a(k,k))
         do 30 i = k+1, n
            a(i,k) = a(i,k) / a(k,k)
   30    continue
c$oxy END ON
c$omp parallel do schedule(static, 1)
c$oxy LOOP SCATTER RING
         do 50 j = k+1, n
            do 40 i = j, n
               a(i,j) = a(i,j) - a(i,k)*a(j,k)
   40       continue
   50    continue
   60 continue
      s = 0.0d0
c$omp parallel do reduction(+: s)
c$oxy LOOP SCATTER RING REDUCE(SUM: s)
      do 70 j = 1, n
      do 70 i = j, n
         s = s + dble(i + 2*j)*abs(a(i,j))
   70 continue
      write (*,'(a,1p,2e15.7)') 'factor', s, a(n,n/2)
      end
