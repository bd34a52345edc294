c     Nests that would be jammed, fused, pipelined or batched, were it not
c     that their subscripts wrap from one column into the next.
c     flags: -O0
c     flags: -O3
c     grids: 1x1 1x2 2x2
      program wrap
      parameter (n = 300)
      double precision a(n,n), b(n,n), g(n,n)
c$    SINGLECOPY a(*,SPLIT RING), g(SPLIT ROWWISE,SPLIT COLWISE)
      call start(a, n)
      call start(b, n)
      call start(g, n)
      call front(a, n, n+1)
      call front(b, n, n)
      print *, a(7,n), a(n,n-1), b(7,n), b(n,n-1)
      call sweeps(a, b, n, n+2)
      print *, a(1,n-3), b(2,n-3), b(n,n-3)
      call project(g, n, n+3)
      print *, g(2,n-1), g(n,n-1)
      end

      subroutine start(a, n)
      double precision a(n,n)
      do 10 k = 1, n*n
   10 a(k,1) = mod(7*k, 13)
      end

      subroutine front(a, n, m)
      double precision a(n,n)
c$    LOOP SPLIT RING
      do 20 j = 2, n-1
         do 10 i = 1, m
   10    a(i,j) = mod(a(i-1,j) + a(i,j-1), 1009d0)
   20 continue
      end

      subroutine sweeps(a, b, n, m)
      double precision a(n,n), b(n,n)
      do 20 j = 2, n-2
         do 10 i = 1, m
   10    b(i,j) = a(i,j-1) + a(i,j+1) + j
   20 continue
      do 40 j = 2, n-2
         do 30 i = 1, m
   30    a(i,j) = b(i,j) + 1
   40 continue
      end

      subroutine project(g, n, m)
      double precision g(n,n), f
c$    LOOP SPLIT COLWISE
      do 30 j = 1, n-1
         f = 0
c$    LOOP SPLIT ROWWISE
         do 10 i = 1, m
   10    f = f + g(i,j)
c$    LOOP SPLIT ROWWISE
         do 20 i = 1, m
   20    g(i,j) = mod(g(i,j) + f, 101d0)
   30 continue
      end
