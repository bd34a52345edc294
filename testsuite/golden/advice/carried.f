c     Scalars that pass from one iteration to the next, where stages do
c     not help: nearly all of an iteration would have to wait its turn.
      parameter (n = 100000)
      dimension x(n), y(n)
      read *, iseed, h, x
      do 10 i = 1, n
   10 call next(iseed)
      do 20 i = 1, n
         r = 3.7*t
         t = r*(1 - sin(t))
   20 continue
      do 30 i = 1, n
         t = t + orbit(t + x(i))
   30 continue
      k = 0
      do 40 i = 1, n
         if (orbit(x(i) + k) .lt. 2) goto 40
         k = k + 1
   40 continue
      do 60 i = 1, n
   50    u = draw(iseed)
         if (orbit(u) .lt. x(i)) goto 50
   60 y(i) = u
      print *, y(k), t
      end

      subroutine next(iseed)
      iseed = mod(25173*iseed + 13849, 65536)
      end

      function draw(iseed)
      call next(iseed)
      draw = iseed / 65536.0
      end

      function orbit(z)
      orbit = z
      do 10 k = 1, 7
   10 orbit = cos(orbit) + exp(-z)
      end
