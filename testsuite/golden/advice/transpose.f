c     Recurrences along both directions, with a transpose between them.
      parameter (n = 800)
      dimension a(n,n), b(n,n)
      a(1,1) = 1
      do 50 it = 1, 100
         call smooth(n, a)
         do 10 j = 1, n
         do 10 i = 1, n
   10    b(i,j) = a(j,i)
         call smooth(n, b)
         do 20 j = 1, n
         do 20 i = 1, n
   20    a(i,j) = b(j,i)
   50 continue
      print *, a(n,n)
      end

      subroutine smooth(n, x)
      dimension x(n,n)
      do 10 j = 1, n
      do 10 i = 2, n
   10 x(i,j) = sin(x(i,j) + x(i-1,j))
      end
