c     Nothing here shares storage.
      program plain
      parameter (n = 4)
      double precision a(n,n), x(n), y(n), dnorm
      data x /1d0, 2d0, 3d0, 4d0/
      do 20 j = 1, n
         do 10 i = 1, n
            a(i,j) = 1d0 / (i + j - 1)
   10    continue
   20 continue
      call matvec(n, a, n, x, y)
      write (*, '(f8.4)') dnorm(n, y)
      end

c     y = a*x
      subroutine matvec(n, a, lda, x, y)
      double precision a(lda,*), x(n), y(n)
      do 10 i = 1, n
         y(i) = 0
   10 continue
c     Go down the columns, skipping zeros.
      do 30 j = 1, n
         if (x(j) .eq. 0) go to 30
         do 20 i = 1, n
            y(i) = y(i) + a(i,j)*x(j)
   20    continue
   30 continue
      end

      double precision function dnorm(n, dx)
      double precision dx(1), sum
      sum = 0
      do 10 i = 1, n
         sum = sum + dx(i)**2  ! may overflow
   10 continue
      dnorm = sqrt(sum)
      end
