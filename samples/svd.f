c     The singular values of an m by n matrix, m >= n: Householder
c     reflections make it bidiagonal, and QR iteration makes that
c     diagonal.
c
c     Input, all optional:  m n
c
c     The reflections do nearly all the work, on a matrix whose rows and
c     columns are scattered over the torus. QR iteration is a recurrence
c     on two short vectors, and every PE runs it for itself.
c
c     The matrix is built to have the singular values 1, 2, ..., n,
c     which checks the answer.
      program svd
      implicit none
      integer mmax, nmax, ld
      parameter (mmax = 3000, nmax = 2000, ld = mmax + 1)
      double precision a(ld,nmax), d(nmax), e(nmax), err
      common /matrix/ a
c$    SINGLECOPY a(SCATTER ROWWISE, SCATTER COLWISE)
      double precision u(mmax), v(nmax), w(mmax)
c$    SINGLECOPY w(SCATTER ROWWISE)
      integer m, n, j, ios
      character*81 line

      m = 1400
      n = 0
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) m, n
      if (n .eq. 0) n = max(1, m/2)
      if (ios .ne. 0 .or. n .lt. 1 .or. n .gt. nmax .or. m .lt. n
     &    .or. m .gt. mmax) then
         write (*, '(a, i5, a, i5)') 'svd: expected m up to', mmax,
     &      ', then n from 1 to the lesser of m and', nmax
         stop 1
      end if

      call build(a, ld, m, n, u, v)
      call bidiag(a, ld, m, n, d, e, u, v, w)
      call qriter(n, d, e)
      call sort(n, d)

      err = 0
      do 10 j = 1, n
         err = max(err, abs(d(j) - j))
   10 continue
      write (*, '(a, i5, a, i5)') 'Singular values:', m, ' x', n
      write (*, '(a, f14.6)') 'largest ', d(n)
      write (*, '(a, f14.6)') 'smallest', d(1)
      if (err .le. 1d-11*n) then
         write (*, '(a)') 'check passed: all are as constructed'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end

c     a = (I - u*u') * diag(1, ..., n) * (I - v*v'), where u and v have
c     length sqrt(2), so that both outer factors are orthogonal.
      subroutine build(a, ld, m, n, u, v)
      implicit none
      integer ld, m, n, i, j
      double precision a(ld,n), u(m), v(n), s, t
      call mirror(m, 37, u)
      call mirror(n, 59, v)
      s = 0
      do 10 j = 1, n
         s = s + u(j)*j*v(j)
   10 continue
c$    LOOP SCATTER COLWISE
      do 30 j = 1, n
c$    LOOP SCATTER ROWWISE
         do 20 i = 1, m
            t = u(i)*(s*v(j) - u(j)*j)
            if (i .le. n) t = t - i*v(i)*v(j)
            if (i .eq. j) t = t + j
            a(i,j) = t
   20    continue
   30 continue
      end

c     An arbitrary vector of length sqrt(2).
      subroutine mirror(n, key, x)
      implicit none
      integer n, key, i
      double precision x(n), s
      s = 0
      do 10 i = 1, n
         x(i) = mod(key*i + i*i, 101) - 49.5d0
         s = s + x(i)**2
   10 continue
      s = sqrt(2 / s)
      do 20 i = 1, n
         x(i) = s*x(i)
   20 continue
      end

c     Reduces a to the diagonal d and the superdiagonal e, and destroys
c     it. u, v and w are work space.
      subroutine bidiag(a, ld, m, n, d, e, u, v, w)
      implicit none
      integer ld, m, n, i, j, k
      double precision a(ld,n), d(n), e(n), u(m), v(n), w(m), f, scale
      do 110 k = 1, n
c        A reflection from the left clears column k below the diagonal.
c$    BROADCAST a(k:m,k)
         do 10 i = k, m
            u(i) = a(i,k)
   10    continue
         call house(m-k+1, u(k), d(k), scale)
c$    LOOP SCATTER COLWISE
         do 40 j = k+1, n
            f = 0
c$    LOOP SCATTER ROWWISE REDUCE(SUM: f)
            do 20 i = k, m
               f = f + u(i)*a(i,j)
   20       continue
            f = f*scale
c$    LOOP SCATTER ROWWISE
            do 30 i = k, m
               a(i,j) = a(i,j) - f*u(i)
   30       continue
   40    continue
         if (k .eq. n) goto 110

c        One from the right clears row k beyond the superdiagonal.
c$    BROADCAST a(k,k+1:n)
         do 50 j = k+1, n
            v(j) = a(k,j)
   50    continue
         call house(n-k, v(k+1), e(k), scale)
c$    LOOP SCATTER ROWWISE
         do 60 i = k+1, m
            w(i) = 0
   60    continue
c$    LOOP SCATTER COLWISE REDUCE(SUM: w)
         do 80 j = k+1, n
c$    LOOP SCATTER ROWWISE
            do 70 i = k+1, m
               w(i) = w(i) + a(i,j)*v(j)
   70       continue
   80    continue
c$    LOOP SCATTER COLWISE
         do 100 j = k+1, n
            f = v(j)*scale
c$    LOOP SCATTER ROWWISE
            do 90 i = k+1, m
               a(i,j) = a(i,j) - f*w(i)
   90       continue
  100    continue
  110 continue
      e(n) = 0
      end

c     Overwrites x so that I - scale*x*x' takes the old x to
c     (g, 0, ..., 0).
      subroutine house(n, x, g, scale)
      implicit none
      integer n, i
      double precision x(n), g, scale, h
      h = 0
      do 10 i = 1, n
         h = h + x(i)**2
   10 continue
      g = -sign(sqrt(h), x(1))
      scale = 0
      if (h .gt. 0) scale = 1 / (h - g*x(1))
      x(1) = x(1) - g
      end

c     Implicitly shifted QR iteration on a bidiagonal matrix of full
c     rank. It leaves the singular values in d, with either sign.
      subroutine qriter(n, d, e)
      implicit none
      integer n, lo, hi, k, sweeps
      double precision d(n), e(n), p, q, b, shift, y, z, c, s, r, eps
      parameter (eps = 2d-16)
      hi = n
      sweeps = 0
   10 if (hi .eq. 1) return
c     Rows lo to hi are the last block that has not yet fallen apart.
      lo = hi
   20 if (lo .gt. 1) then
         if (abs(e(lo-1)) .gt. eps*(abs(d(lo-1)) + abs(d(lo)))) then
            lo = lo - 1
            goto 20
         end if
      end if
      if (lo .eq. hi) then
         hi = hi - 1
         goto 10
      end if
      sweeps = sweeps + 1
      if (sweeps .gt. 30*n) then
         write (*, '(a)') 'svd: QR iteration does not converge'
         stop 1
      end if

c     Wilkinson's shift, from the last 2 by 2 corner of the square.
      p = d(hi-1)**2
      if (hi-1 .gt. lo) p = p + e(hi-2)**2
      q = d(hi)**2 + e(hi-1)**2
      b = d(hi-1)*e(hi-1)
      r = (p - q) / 2
      shift = q - b*b / (r + sign(sqrt(r*r + b*b), r))

c     Rotations of columns and of rows chase the bulge z off the end.
      y = d(lo)**2 - shift
      z = d(lo)*e(lo)
      do 30 k = lo, hi-1
         r = sqrt(y*y + z*z)
         c = y / r
         s = z / r
         if (k .gt. lo) e(k-1) = r
         y = c*d(k) + s*e(k)
         e(k) = c*e(k) - s*d(k)
         z = s*d(k+1)
         d(k+1) = c*d(k+1)
         r = sqrt(y*y + z*z)
         c = y / r
         s = z / r
         d(k) = r
         y = c*e(k) + s*d(k+1)
         d(k+1) = c*d(k+1) - s*e(k)
         if (k .lt. hi-1) then
            z = s*e(k+1)
            e(k+1) = c*e(k+1)
         end if
   30 continue
      e(hi-1) = y
      goto 10
      end

c     Replaces d by its magnitudes, in rising order.
      subroutine sort(n, d)
      implicit none
      integer n, i, j
      double precision d(n), t
      do 30 j = 1, n
         t = abs(d(j))
         do 10 i = j-1, 1, -1
            if (d(i) .le. t) goto 20
            d(i+1) = d(i)
   10    continue
   20    d(i+1) = t
   30 continue
      end
