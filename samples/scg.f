c     Scaled conjugate gradients for -div(k grad u) = f on an n by n
c     mesh, where the conductivity k varies from place to place. Scaling
c     by the diagonal evens that out.
c
c     Input, optional:  n
c
c     The mesh is cut into rectangles. An iteration costs one exchange
c     of edges and two global sums.
c
c     f is made from a known solution, which checks the answer.
      program scg
      implicit none
      integer nmax
      parameter (nmax = 1024)
c     east(i,j) joins point (i,j) to (i+1,j), and north(i,j) to (i,j+1).
      double precision east(0:nmax+1,0:nmax+1), north(0:nmax+1,0:nmax+1)
      double precision scale(0:nmax+1,0:nmax+1), u(0:nmax+1,0:nmax+1)
      double precision r(0:nmax+1,0:nmax+1), p(0:nmax+1,0:nmax+1)
      double precision q(0:nmax+1,0:nmax+1)
      common /mesh/ east, north, scale, u, r, p, q
c$    SINGLECOPY east(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY north(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY scale(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY u(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY r(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY p(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY q(SPLIT ROWWISE, SPLIT COLWISE)
      double precision h, rho, first, next, pq, alpha, beta, err, total
      double precision exact, outflo
      integer n, i, j, it, ios
      character*81 line
      exact(i,j) = 16*(i*h)**2*(1 - i*h)*(j*h)*(1 - j*h)
c     The operator, applied to p.
      outflo(i,j) = east(i,j)*(p(i,j) - p(i+1,j))
     &            + east(i-1,j)*(p(i,j) - p(i-1,j))
     &            + north(i,j)*(p(i,j) - p(i,j+1))
     &            + north(i,j-1)*(p(i,j) - p(i,j-1))

      n = 400
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n
      if (ios .ne. 0 .or. n .lt. 2 .or. n .gt. nmax) then
         write (*, '(a, i5)') 'scg: expected n from 2 to', nmax
         stop 1
      end if
c$    DISTRIBUTE east(1:n,1:n), north(1:n,1:n), scale(1:n,1:n)
c$    DISTRIBUTE u(1:n,1:n), r(1:n,1:n), p(1:n,1:n), q(1:n,1:n)

      h = 1d0 / (n + 1)
c$    LOOP SPLIT COLWISE
      do 20 j = 0, n+1
c$    LOOP SPLIT ROWWISE
         do 10 i = 0, n+1
            east(i,j) = 1 + 50*((i + 0.5d0)*h*j*h)**2
            north(i,j) = 1 + 50*(i*h*(j + 0.5d0)*h)**2
            p(i,j) = 0
            if (max(i, j) .le. n) p(i,j) = exact(i,j)
   10    continue
   20 continue
      rho = 0
c$    LOOP SPLIT COLWISE REDUCE(SUM: rho)
      do 40 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 30 i = 1, n
            scale(i,j) = 1 / (east(i,j) + east(i-1,j) + north(i,j)
     &                        + north(i,j-1))
            u(i,j) = 0
            r(i,j) = outflo(i,j)
            rho = rho + scale(i,j)*r(i,j)**2
   30    continue
   40 continue

      first = rho
      beta = 0
      do 110 it = 1, 20*n
c$    LOOP SPLIT COLWISE
         do 60 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 50 i = 1, n
               p(i,j) = scale(i,j)*r(i,j) + beta*p(i,j)
   50       continue
   60    continue
         pq = 0
c$    LOOP SPLIT COLWISE REDUCE(SUM: pq)
         do 80 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 70 i = 1, n
               q(i,j) = outflo(i,j)
               pq = pq + p(i,j)*q(i,j)
   70       continue
   80    continue
         alpha = rho / pq
         next = 0
c$    LOOP SPLIT COLWISE REDUCE(SUM: next)
         do 100 j = 1, n
c$    LOOP SPLIT ROWWISE
            do 90 i = 1, n
               u(i,j) = u(i,j) + alpha*p(i,j)
               r(i,j) = r(i,j) - alpha*q(i,j)
               next = next + scale(i,j)*r(i,j)**2
   90       continue
  100    continue
         if (next .le. 1d-22*first) goto 120
         beta = next / rho
         rho = next
  110 continue

  120 err = 0
      total = 0
c$    LOOP SPLIT COLWISE REDUCE(MAX: err) REDUCE(SUM: total)
      do 140 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 130 i = 1, n
            err = max(err, abs(u(i,j) - exact(i,j)))
            total = total + u(i,j)
  130    continue
  140 continue
      write (*, '(a, i5, a, i5, a)') 'Scaled conjugate gradients:', n,
     &   ' x', n, ' points'
      write (*, '(a, f10.6)') 'mean of the solution', total / n**2
      if (err .le. 1d-8) then
         write (*, '(a)') 'check passed: the known solution is found'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end
