c     Only the front of the arrays is used, and a call does the work.
      program heat
      parameter (nmax = 2000)
      double precision u(nmax,nmax), v(nmax,nmax)
      read *, n
      do 10 j = 1, n
      do 10 i = 1, n
      v(i,j) = 0
   10 u(i,j) = i*j
      do 20 it = 1, 100
         call sweep(n, nmax, u, v)
   20 call sweep(n, nmax, v, u)
      print *, u(2,2)
      end

      subroutine sweep(n, ld, a, b)
      double precision a(ld,*), b(ld,*)
      do 10 j = 2, n-1
      do 10 i = 2, n-1
   10 b(i,j) = (a(i-1,j) + a(i+1,j) + a(i,j-1) + a(i,j+1)) / 4
      end
