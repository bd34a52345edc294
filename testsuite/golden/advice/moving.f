c     Each sweep writes y through the same index array.
      parameter (n = 400000)
      dimension x(n), y(n), ip(n)
      read *, ip, x
      do 30 it = 1, 500
         do 10 i = 1, n
   10    y(ip(i)) = exp(sin(x(i) + it))
   30 continue
      print *, y(1)
      end
