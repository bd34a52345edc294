c     Old jumps become IF and WHILE; an extended range is flattened.
      subroutine shapes(n, x)
      real x(n)
      if (n .le. 0) go to 10
      x(1) = 1
      go to 20
   10 n = 0
   20 if (x(1)) 30, 40, 30
   30 x(1) = 2
   40 if (n .ge. 100) go to 50
      n = 2*n + 1
      go to 40
   50 do 60 i = 1, n
         if (x(i) .lt. 0) go to 60
         x(i) = sqrt(x(i))
   60 continue
      do 80 i = 1, n
         go to 90
   70    x(i) = 0
   80 continue
      return
   90 go to 70
      end
