c     Nothing here would pay.
      dimension x(200)
      do 10 i = 1, 200
   10 x(i) = i
      print *, x(200)
      end
