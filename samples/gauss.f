c     Solves a dense system a*x = b by Gaussian elimination with partial
c     pivoting and back substitution.
c
c     Input, optional:  n
c
c     The columns are dealt round the ring like cards, so every PE keeps
c     some work while the active corner of the matrix shrinks. The owner
c     of column k finds the pivot and broadcasts the multipliers.
c
c     The check puts x back into the original equations.
      program gauss
      implicit none
      integer nmax, ld
      parameter (nmax = 3000, ld = nmax + 1)
c     The right-hand side is column n+1 of a.
      double precision a(ld,nmax+1), x(nmax)
      common /system/ a
c$    SINGLECOPY a(*, SCATTER RING), x(SCATTER RING)
      double precision big, t, logdet, xmax, resid, coef, rhs
      integer n, i, j, k, ip, ios
      character*81 line
      coef(i,j) = mod(11*i*i + 29*i*j + 17*j*j + j, 9973)/9973d0 - 0.5d0
      rhs(i) = mod(i, 10) - 4.5d0

      n = 1600
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n
      if (ios .ne. 0 .or. n .lt. 1 .or. n .gt. nmax) then
         write (*, '(a, i5)') 'gauss: expected n from 1 to', nmax
         stop 1
      end if

c$    LOOP SCATTER RING
      do 20 j = 1, n
         do 10 i = 1, n
            a(i,j) = coef(i,j)
   10    continue
   20 continue
c$    START ON a(*,n+1)
      do 30 i = 1, n
         a(i,n+1) = rhs(i)
   30 continue
c$    END ON

c     Elimination.
      do 80 k = 1, n
c$    START ON a(*,k)
         ip = k
         big = abs(a(k,k))
         do 40 i = k+1, n
            if (abs(a(i,k)) .gt. big) then
               big = abs(a(i,k))
               ip = i
            end if
   40    continue
         if (big .eq. 0) then
            write (*, '(a, i5)') 'gauss: no pivot in column', k
            stop 1
         end if
         t = a(ip,k)
         a(ip,k) = a(k,k)
         a(k,k) = t
         t = 1 / t
         do 50 i = k+1, n
            a(i,k) = t*a(i,k)
   50    continue
c$    END ON
c$    BROADCAST a(k+1:n,k), ip
c$    LOOP SCATTER RING
         do 70 j = k+1, n+1
            t = a(ip,j)
            a(ip,j) = a(k,j)
            a(k,j) = t
            do 60 i = k+1, n
               a(i,j) = a(i,j) - t*a(i,k)
   60       continue
   70    continue
   80 continue

c     Back substitution by rows: x(j) lives with column j, so a row
c     costs one global sum.
c$    BROADCAST a(1:n,n+1)
      do 100 k = n, 1, -1
         t = 0
c$    LOOP SCATTER RING REDUCE(SUM: t)
         do 90 j = k+1, n
            t = t + a(k,j)*x(j)
   90    continue
c$    START ON x(k)
         x(k) = (a(k,n+1) - t) / a(k,k)
c$    END ON
  100 continue

      logdet = 0
      xmax = 0
c$    LOOP SCATTER RING REDUCE(SUM: logdet) REDUCE(MAX: xmax)
      do 110 j = 1, n
         logdet = logdet + log(abs(a(j,j)))
         xmax = max(xmax, abs(x(j)))
  110 continue
      resid = 0
c$    BROADCAST x(1:n)
c$    LOOP SPLIT RING REDUCE(MAX: resid)
      do 130 i = 1, n
         t = rhs(i)
         do 120 j = 1, n
            t = t - coef(i,j)*x(j)
  120    continue
         resid = max(resid, abs(t))
  130 continue

      write (*, '(a, i5, a)') 'Gaussian elimination:', n, ' equations'
      write (*, '(a, f14.4)') 'log of |determinant|', logdet
      write (*, '(a, 1p, e14.4)') 'largest unknown     ', xmax
      if (resid .le. 1d-13*n*xmax) then
         write (*, '(a)') 'check passed: x satisfies the equations'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: residual', resid
         stop 1
      end if
      end
