c     A walker draws until it leaves a ring, so the count is the work's.
      program walk
      common /rng/ iseed
      iseed = 1
      mean = 0
c$    LOOP SPLIT RING
      do 20 i = 1, 1000
         x = 0
   10    x = x + log(draw()) + 1
         mean = mean + 1
         if (abs(x) .lt. 9) go to 10
   20 continue
      print *, mean
      end

      function draw()
      common /rng/ iseed
      iseed = mod(421*iseed + 17117, 81000)
      draw = (iseed + 1) / 81001.
      end
