c     Loops that cannot be shared out, each for its own reason.
      parameter (n = 100000)
      dimension x(n), y(n), ip(n), w(50)
      read *, x, ip, m
      do 10 i = 3, n
   10 x(i) = x(i-2) + sin(x(i))
      do 20 i = 1, n
         if (x(i) .gt. 9) goto 25
   20 y(i) = exp(x(i))
   25 do 30 i = 1, n
   30 call other(x(i))
      do 40 i = 1, n
   40 print *, cos(y(i))
      do 60 i = 1, n
         do 50 k = 1, m
   50    w(k) = x(i)*k
   60 y(i) = w(ip(i))
      print *, y(1)
      end
