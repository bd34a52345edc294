c     Reduces a dense matrix to upper Hessenberg form by Householder
c     reflections, the first step in finding its eigenvalues.
c
c     Input, optional:  n
c
c     A reflection is applied to the columns and then to the rows, so
c     both are scattered over the torus. Dot products are then sums
c     along one torus row or column.
c
c     The check: an orthogonal similarity keeps the trace of a, the
c     trace of its square and the sum of the squares of its elements.
      program orthes
      implicit none
      integer nmax, ld
      parameter (nmax = 2000, ld = nmax + 1)
      double precision a(ld,nmax), u(nmax), w(nmax)
      common /matrix/ a
c$    SINGLECOPY a(SCATTER ROWWISE, SCATTER COLWISE)
c$    SINGLECOPY w(SCATTER ROWWISE)
      double precision before(3), after(3), f, g, h, err
      integer n, i, j, k, ios
      character*81 line

      n = 900
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n
      if (ios .ne. 0 .or. n .lt. 2 .or. n .gt. nmax) then
         write (*, '(a, i5)') 'orthes: expected n from 2 to', nmax
         stop 1
      end if

c$    LOOP SCATTER COLWISE
      do 20 j = 1, n
c$    LOOP SCATTER ROWWISE
         do 10 i = 1, n
            a(i,j) = mod(11*i*i + 29*i*j + 17*j*j + j, 9973) / 9973d0
     &               - 0.5d0
   10    continue
   20 continue
      call traces(a, ld, n, before)

      do 130 k = 2, n-1
c        Every PE works out the reflection I - u*u'/h that clears column
c        k-1 below row k.
c$    BROADCAST a(k:n,k-1)
         h = 0
         do 30 i = k, n
            u(i) = a(i,k-1)
            h = h + u(i)**2
   30    continue
         if (h .eq. 0) goto 130
         g = -sign(sqrt(h), u(k))
         h = h - g*u(k)
         u(k) = u(k) - g
         a(k,k-1) = g
c$    LOOP SCATTER ROWWISE
         do 40 i = k+1, n
            a(i,k-1) = 0
   40    continue

c        From the left: a = a - u*(u'*a)/h.
c$    LOOP SCATTER COLWISE
         do 70 j = k, n
            f = 0
c$    LOOP SCATTER ROWWISE REDUCE(SUM: f)
            do 50 i = k, n
               f = f + u(i)*a(i,j)
   50       continue
            f = f / h
c$    LOOP SCATTER ROWWISE
            do 60 i = k, n
               a(i,j) = a(i,j) - f*u(i)
   60       continue
   70    continue

c        From the right: a = a - (a*u)*u'/h.
c$    LOOP SCATTER ROWWISE
         do 80 i = 1, n
            w(i) = 0
   80    continue
c$    LOOP SCATTER COLWISE REDUCE(SUM: w)
         do 100 j = k, n
c$    LOOP SCATTER ROWWISE
            do 90 i = 1, n
               w(i) = w(i) + a(i,j)*u(j)
   90       continue
  100    continue
c$    LOOP SCATTER COLWISE
         do 120 j = k, n
            f = u(j) / h
c$    LOOP SCATTER ROWWISE
            do 110 i = 1, n
               a(i,j) = a(i,j) - f*w(i)
  110       continue
  120    continue
  130 continue

      call traces(a, ld, n, after)
      err = 0
      do 140 k = 1, 3
         err = max(err, abs(after(k) - before(k)))
  140 continue
      write (*, '(a, i5, a, i5)') 'Hessenberg reduction:', n, ' x', n
      write (*, '(a, f14.5)') 'trace                    ', after(1)
      write (*, '(a, f14.5)') 'first subdiagonal element', a(2,1)
      if (err .le. 1d-11*before(3)) then
         write (*, '(a)') 'check passed: the invariants are kept'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end

c     The traces of a, a*a and a'*a. The dummy argument inherits the
c     caller's distribution.
      subroutine traces(a, ld, n, t)
      implicit none
      integer ld, n, i, j
      double precision a(ld,n), t(3), t1, t2, t3
      t1 = 0
      t2 = 0
      t3 = 0
c$    LOOP SCATTER COLWISE REDUCE(SUM: t1, t2, t3)
      do 20 j = 1, n
c$    LOOP SCATTER ROWWISE
         do 10 i = 1, n
            if (i .eq. j) t1 = t1 + a(i,j)
            t2 = t2 + a(i,j)*a(j,i)
            t3 = t3 + a(i,j)**2
   10    continue
   20 continue
      t(1) = t1
      t(2) = t2
      t(3) = t3
      end
