c     Tests a shared search with a negated test over data with a NaN.
c     expect: shared
      program search
      parameter (n = 1000)
      real x(n)
c$    SINGLECOPY x(SPLIT RING)
      character*4 text
      text = '0.0'
      read (text, *) zero
      do 5 i = 1, n
    5 x(i) = mod(7 * i, 10)
      x(10) = 99
      x(700) = zero / zero
      big = -1
      loc = 0
c$    LOOP SPLIT RING
      do 10 i = 1, n
         if (x(i) .le. big) go to 10
         big = x(i)
         loc = i
   10 continue
      print *, big, loc
      end
