c     Jacobi relaxation of Laplace's equation on the unit square.
c
c     Input, all optional:  n sweeps
c     where n is the number of points along a side.
c
c     The mesh is cut into rectangles, one for each PE. A sweep needs
c     only the edges of the four rectangles next door.
c
c     The first guess is the solution x*y plus one sine wave. A sweep
c     shrinks that wave by a known factor, which checks the answer.
      program jacobi
      implicit none
      integer nmax
      parameter (nmax = 2050)
      double precision u(nmax,nmax), v(nmax,nmax)
      common /mesh/ u, v
c$    SINGLECOPY u(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY v(SPLIT ROWWISE, SPLIT COLWISE)
      double precision x(nmax), wave(nmax), pi, h, w, change, left, err
      integer n, sweeps, i, j, it, ios
      character*81 line

c     The slash ends the list, so missing values keep their defaults.
      n = 1000
      sweeps = 1000
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n, sweeps
      if (ios .ne. 0 .or. n .lt. 3 .or. n .gt. nmax
     &    .or. sweeps .lt. 2 .or. mod(sweeps, 2) .ne. 0) then
         write (*, '(a, i5, a)') 'jacobi: expected n from 3 to', nmax,
     &      ', then an even number of sweeps'
         stop 1
      end if
c$    DISTRIBUTE u(1:n,1:n), v(1:n,1:n)

      pi = 4*atan(1d0)
      h = 1d0 / (n - 1)
      do 10 i = 1, n
         x(i) = (i - 1)*h
         wave(i) = sin(pi*x(i))
   10 continue
c$    LOOP SPLIT COLWISE
      do 30 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 20 i = 1, n
            u(i,j) = x(i)*x(j) + wave(i)*wave(j)
            v(i,j) = u(i,j)
   20    continue
   30 continue

c     Two sweeps at a time: from u to v, and back.
      do 80 it = 1, sweeps, 2
c$    LOOP SPLIT COLWISE
         do 50 j = 2, n-1
c$    LOOP SPLIT ROWWISE
            do 40 i = 2, n-1
               v(i,j) = (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1)) / 4
   40       continue
   50    continue
         change = 0
c$    LOOP SPLIT COLWISE REDUCE(MAX: change)
         do 70 j = 2, n-1
c$    LOOP SPLIT ROWWISE
            do 60 i = 2, n-1
               w = (v(i-1,j) + v(i+1,j) + v(i,j-1) + v(i,j+1)) / 4
               change = max(change, abs(w - v(i,j)))
               u(i,j) = w
   60       continue
   70    continue
   80 continue

      left = cos(pi*h)**sweeps
      err = 0
c$    LOOP SPLIT COLWISE REDUCE(MAX: err)
      do 100 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 90 i = 1, n
            err = max(err,
     &                abs(u(i,j) - x(i)*x(j) - left*wave(i)*wave(j)))
   90    continue
  100 continue

      write (*, '(a, i5, a, i5, a, i7, a)') 'Jacobi relaxation:', n,
     &   ' x', n, ' points,', sweeps, ' sweeps'
      write (*, '(a, f14.10)') 'largest change in the last sweep',
     &   change
      if (err .lt. 1d-9) then
         write (*, '(a)') 'check passed: the error decays as it should'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end
