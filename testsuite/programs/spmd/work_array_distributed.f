c     Two grids carved out of one distributed work array, with strided scratch
c     space. From call to call only the planes at the cuts move.
c     expect: shared
c     stats: symbol_handler_runs <= 0
c     stats: bytes <= 420000
      program levels
      integer n, m
      parameter (n = 18, m = 10)
      integer w(n*n*n + m*m*m), it, total
c$    SINGLECOPY w(SPLIT RING)
      call fill(w, n)
      call fill(w(n*n*n + 1), m)
      do 10 it = 1, 8
         call down(w, n, w(n*n*n + 1), m)
         call up(w(n*n*n + 1), m, w, n)
   10 continue
      write (*, *) total(w, n), total(w(n*n*n + 1), m)
      end

      subroutine fill(u, n)
      integer u(n,n,n)
c$    LOOP SPLIT RING
      do 10 k = 1, n
      do 10 j = 1, n
      do 10 i = 1, n
   10 u(i,j,k) = mod(i*j + 7*k, 23)
      end

      subroutine down(f, n, c, m)
      integer f(n,n,n), c(m,m,m), row(40)
c$    LOOP SPLIT RING
      do 30 k = 2, m - 1
      do 30 j = 2, m - 1
         do 10 i = 2, m
            row(2*i-3) = f(2*i-3,2*j-2,2*k-3) + f(2*i-3,2*j-2,2*k-1)
   10    continue
         do 20 i = 2, m - 1
            c(i,j,k) = mod(row(2*i-3) + row(2*i-1), 101)
   20    continue
   30 continue
      end

      subroutine up(c, m, f, n)
      integer f(n,n,n), c(m,m,m)
c$    LOOP SPLIT RING
      do 10 k = 1, m - 1
      do 10 j = 1, m - 1
      do 10 i = 1, m - 1
         f(2*i-1,2*j,2*k-1) = f(2*i-1,2*j,2*k-1) + c(i,j,k)
   10 f(2*i,2*j,2*k) = c(i,j,k) + c(i,j,k+1)
      end

      integer function total(u, n)
      integer u(n,n,n)
      total = 0
c$    LOOP SPLIT RING
      do 10 k = 1, n
      do 10 j = 1, n
      do 10 i = 1, n
   10 total = total + u(i,j,k)*(i + j + k)
      end
