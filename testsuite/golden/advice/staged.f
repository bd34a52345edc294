c     Loops that run in stages. Those with little work are left alone,
c     and nothing is said of them.
      parameter (n = 20000)
      dimension x(n), y(n), first(n)
      integer first
      read *, iseed, h
      do 10 i = 1, n
   10 read *, x(i)
      do 20 i = 1, n
   20 y(i) = work(draw(iseed))
      t = 0
      do 30 i = 1, n
         t = t + h
   30 y(i) = y(i) + work(t)
      k = 0
      do 40 i = 1, n
         if (x(i) .lt. 2) goto 40
         k = k + 1
         y(k) = work(x(i))
   40 continue
      do 50 i = 1, n
         k = k + int(work(y(i)))
   50 first(i) = k
      do 60 i = 1, n
         read (*,*,end=70) event
   60 print *, work(event)
   70 do 80 i = 1, n
         if (work(x(i)) .gt. 9) goto 90
   80 continue
   90 do 100 j = 1, n
         if (x(j) .gt. 9) goto 110
  100 continue
  110 do 120 l = 1, n
         k = k + first(l)
  120 first(l) = k
      do 130 l = 1, n
  130 print *, y(l), first(l), i, j
      end

      function draw(iseed)
      iseed = mod(25173*iseed + 13849, 65536)
      draw = iseed / 65536.0
      end

      function work(z)
      work = 0
      do 10 k = 1, 300
   10 work = work + cos(k*z)
      end
