c     Scalars that pass from one iteration to the next.
      parameter (n = 100000)
      dimension x(n), y(n)
      read *, iseed, h
      do 10 i = 1, n
         r = draw(iseed)
   10 x(i) = exp(sin(r))
      t = 0
      do 20 i = 1, n
         t = t + h
   20 y(i) = cos(t)
      k = 0
      do 30 i = 1, n
         if (x(i) .lt. 2) goto 30
         k = k + 1
         y(k) = x(i)
   30 continue
      do 40 i = 1, n
         t = t + x(i)
   40 y(i) = y(i) / t
      do 50 i = 1, n
         y(i) = y(i) - t
   50 t = x(i)
      do 60 i = 1, n
         if (x(i) .gt. 1) t = x(i)
   60 y(i) = y(i) + t
      print *, y(k)
      end

      function draw(iseed)
      iseed = mod(25173*iseed + 13849, 65536)
      draw = iseed / 65536.0
      end
