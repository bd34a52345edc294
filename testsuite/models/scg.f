c     Scaled conjugate gradients on an n by n mesh, for a fixed number
c     of iterations. Each takes 24 flops a point, two global sums and
c     one exchange of edges.
c     Input:  iterations n
      program scg
      implicit none
      integer nmax
      parameter (nmax = 200)
      double precision east(0:nmax+1,0:nmax+1), north(0:nmax+1,0:nmax+1)
      double precision scale(0:nmax+1,0:nmax+1), u(0:nmax+1,0:nmax+1)
      double precision r(0:nmax+1,0:nmax+1), z(0:nmax+1,0:nmax+1)
      double precision p(0:nmax+1,0:nmax+1), q(0:nmax+1,0:nmax+1)
c$    SINGLECOPY east(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY north(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY scale(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY u(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY r(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY z(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY p(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY q(SPLIT ROWWISE, SPLIT COLWISE)
      double precision loss, rho, next, pq, alpha, beta
      integer steps, n, i, j, it
      read (*, *) steps, n
c$    DISTRIBUTE east(1:n,1:n), north(1:n,1:n), scale(1:n,1:n)
c$    DISTRIBUTE u(1:n,1:n), r(1:n,1:n), z(1:n,1:n)
c$    DISTRIBUTE p(1:n,1:n), q(1:n,1:n)
      loss = 1d-6
c$    LOOP SPLIT COLWISE
      do 20 j = 0, n+1
c$    LOOP SPLIT ROWWISE
         do 10 i = 0, n+1
            east(i,j) = 1
            north(i,j) = 1
            scale(i,j) = 0.25d0
            u(i,j) = 0
            r(i,j) = 1
            z(i,j) = 0.25d0
            p(i,j) = 0
   10    continue
   20 continue
      rho = 0.25d0*n*n
      beta = 0

      do 90 it = 1, steps
c$    LOOP SPLIT COLWISE
         do 40 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 30 i = 1, n
               p(i,j) = z(i,j) + beta*p(i,j)
   30       continue
   40    continue
         pq = 0
c$    LOOP SPLIT COLWISE REDUCE(SUM: pq)
         do 60 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 50 i = 1, n
               q(i,j) = east(i,j)*(p(i,j) - p(i+1,j))
     &                + east(i-1,j)*(p(i,j) - p(i-1,j))
     &                + north(i,j)*(p(i,j) - p(i,j+1))
     &                + north(i,j-1)*(p(i,j) - p(i,j-1)) + loss*p(i,j)
               pq = pq + p(i,j)*q(i,j)
   50       continue
   60    continue
         alpha = rho / pq
         next = 0
c$    LOOP SPLIT COLWISE REDUCE(SUM: next)
         do 80 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 70 i = 1, n
               u(i,j) = u(i,j) + alpha*p(i,j)
               r(i,j) = r(i,j) - alpha*q(i,j)
               z(i,j) = scale(i,j)*r(i,j)
               next = next + z(i,j)*r(i,j)
   70       continue
   80    continue
         beta = next / rho
         rho = next
   90 continue
      print *, u(n/2,n/2)
      end
