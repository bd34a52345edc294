c     The block Cholesky factorisation a = l*l' of a symmetric positive
c     definite matrix, of which only the lower triangle is kept.
c
c     Input, optional:  n
c
c     Blocks of nb by nb are dealt over the torus in both directions,
c     which balances the shrinking triangle. A step factors one diagonal
c     block, solves for the panel below it and updates all the rest.
c
c     The matrix is rho**|i-j|, whose factor has a closed form. That
c     checks the answer.
      program chol
      implicit none
      integer nmax, ld, nb
      parameter (nmax = 3000, ld = nmax + 1, nb = 16)
      double precision a(ld,nmax), panel(ld,nb)
      common /matrix/ a, panel
c$    SINGLECOPY a(SCATTER(16) ROWWISE, SCATTER(16) COLWISE)
c     Every PE of a torus row holds that row's part of the panel.
c$    SINGLECOPY panel(SCATTER(16) ROWWISE, *)
      double precision d(nb,nb), power(0:nmax), rho, t, logdet, err
      parameter (rho = 0.99d0)
      integer n, i, j, k, l, width, ios
      character*81 line

      n = 2000
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n
      if (ios .ne. 0 .or. n .lt. 1 .or. n .gt. nmax) then
         write (*, '(a, i5)') 'cholesky: expected n from 1 to', nmax
         stop 1
      end if

      power(0) = 1
      do 10 i = 1, n
         power(i) = rho*power(i-1)
   10 continue
c$    LOOP SCATTER(16) COLWISE
      do 30 j = 1, n
c$    LOOP SCATTER(16) ROWWISE
         do 20 i = j, n
            a(i,j) = power(i-j)
   20    continue
   30 continue

c     k columns are done.
      logdet = 0
      do 160 k = 0, n-1, nb
         width = min(nb, n-k)
c        Every PE factors the diagonal block for itself.
c$    BROADCAST a(k+1:k+width,k+1:k+width)
         do 50 j = 1, width
            do 40 i = j, width
               d(i,j) = a(k+i,k+j)
   40       continue
   50    continue
         call factor(width, nb, d, logdet)
         do 70 j = 1, width
            do 60 i = j, width
               a(k+i,k+j) = d(i,j)
   60       continue
   70    continue

c        The panel below it, row by row.
c$    LOOP SCATTER(16) ROWWISE
         do 100 i = k+width+1, n
            do 90 j = 1, width
               t = a(i,k+j)
               do 80 l = 1, j-1
                  t = t - panel(i,l)*d(j,l)
   80          continue
               panel(i,j) = t / d(j,j)
   90       continue
  100    continue
c$    LOOP SCATTER(16) COLWISE
         do 120 j = k+1, k+width
c$    LOOP SCATTER(16) ROWWISE
            do 110 i = k+width+1, n
               a(i,j) = panel(i,j-k)
  110       continue
  120    continue

c        The rest of the triangle.
c$    LOOP SCATTER(16) COLWISE
         do 150 j = k+width+1, n
            do 140 l = 1, width
c$    LOOP SCATTER(16) ROWWISE
               do 130 i = j, n
                  a(i,j) = a(i,j) - panel(i,l)*panel(j,l)
  130          continue
  140       continue
  150    continue
  160 continue

      err = 0
c$    LOOP SCATTER(16) COLWISE REDUCE(MAX: err)
      do 180 j = 1, n
         t = 1
         if (j .gt. 1) t = sqrt(1 - rho**2)
c$    LOOP SCATTER(16) ROWWISE
         do 170 i = j, n
            err = max(err, abs(a(i,j) - t*power(i-j)))
  170    continue
  180 continue
      write (*, '(a, i5, a, i5)') 'Block Cholesky:', n, ' x', n
      write (*, '(a, f14.4)') 'log of the determinant', logdet
      if (err .le. 1d-10) then
         write (*, '(a)') 'check passed: the factor is the known one'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end

c     Factors one block in place, and adds to the log of the
c     determinant.
      subroutine factor(n, ld, d, logdet)
      implicit none
      integer n, ld, i, j, k
      double precision d(ld,n), logdet, t
      do 40 j = 1, n
         do 20 k = 1, j-1
            do 10 i = j, n
               d(i,j) = d(i,j) - d(i,k)*d(j,k)
   10       continue
   20    continue
         if (d(j,j) .le. 0) then
            write (*, '(a)') 'cholesky: not positive definite'
            stop 1
         end if
         logdet = logdet + log(d(j,j))
         t = sqrt(d(j,j))
         do 30 i = j, n
            d(i,j) = d(i,j) / t
   30    continue
   40 continue
      end
