c     The matrix product c = a*b, in blocks.
c
c     Input, optional:  n
c
c     Each PE holds one rectangle of each matrix. A step adds the
c     product of nb columns of a and nb rows of b, which the compiler
c     sends along the rows and the columns of the torus. The blocks are
c     small enough to stay in the cache.
c
c     The check compares c*x with a*(b*x). All the values are whole
c     numbers, so the two agree exactly.
      program matmul
      implicit none
      integer nmax, ld, nb
      parameter (nmax = 2048, ld = nmax + 1, nb = 32)
      double precision a(ld,nmax), b(ld,nmax), c(ld,nmax)
      common /blocks/ a, b, c
c$    SINGLECOPY a(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY b(SPLIT ROWWISE, SPLIT COLWISE)
c$    SINGLECOPY c(SPLIT ROWWISE, SPLIT COLWISE)
      double precision x(nmax), bx(nmax), abx(nmax), cx(nmax), total
      integer n, i, j, k, first, last, wrong, ios
      character*81 line

      n = 1280
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n
      if (ios .ne. 0 .or. n .lt. 1 .or. n .gt. nmax) then
         write (*, '(a, i5)') 'matmul: expected n from 1 to', nmax
         stop 1
      end if
c$    DISTRIBUTE a(1:n,1:n), b(1:n,1:n), c(1:n,1:n)

c$    LOOP SPLIT COLWISE
      do 20 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 10 i = 1, n
            a(i,j) = mod(5*i + 3*j + i*j, 19) - 9
            b(i,j) = mod(2*i + 7*j + i*j, 23) - 11
            c(i,j) = 0
   10    continue
   20 continue

      do 60 first = 1, n, nb
         last = min(first + nb - 1, n)
c$    LOOP SPLIT COLWISE
         do 50 j = 1, n
            do 40 k = first, last
c$    LOOP SPLIT ROWWISE
               do 30 i = 1, n
                  c(i,j) = c(i,j) + a(i,k)*b(k,j)
   30          continue
   40       continue
   50    continue
   60 continue

      do 70 i = 1, n
         x(i) = 1 + mod(i*i, 13)
   70 continue
      call times(n, ld, b, x, bx)
      call times(n, ld, a, bx, abx)
      call times(n, ld, c, x, cx)
      wrong = 0
      total = 0
      do 80 i = 1, n
         if (cx(i) .ne. abx(i)) wrong = wrong + 1
         total = total + abs(cx(i))
   80 continue
      write (*, '(a, i5, a, i5)') 'Matrix product:', n, ' x', n
      write (*, '(a, f16.0)') 'sum of |c*x|', total
      if (wrong .eq. 0) then
         write (*, '(a)') 'check passed: c*x equals a*(b*x)'
      else
         write (*, '(a, i5, a)') 'check FAILED in', wrong, ' rows'
         stop 1
      end if
      end

c     y = a*x, for a distributed matrix and vectors that every PE holds.
      subroutine times(n, ld, a, x, y)
      implicit none
      integer n, ld, i, j
      double precision a(ld,n), x(n), y(n)
      do 10 i = 1, n
         y(i) = 0
   10 continue
c$    LOOP SPLIT COLWISE REDUCE(SUM: y)
      do 30 j = 1, n
c$    LOOP SPLIT ROWWISE
         do 20 i = 1, n
            y(i) = y(i) + a(i,j)*x(j)
   20    continue
   30 continue
      end
