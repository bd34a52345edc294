c     Subscripts that run on into the next member of a COMMON block reach
c     a running maximum, a loop's other array, and a second argument.
c     flags: -O2
c     flags: -O3
      program near
      common /store/ a(4), big, b(40)
      character*4 text
      text = '20'
      read (text, *) n
      call fill
      do 10 i = 1, n
   10 big = max(big, a(i) + 1)
      print *, big
      call fill
      do 20 i = 1, n
   20 b(i) = 2*a(i+4)
      print *, b(1), b(n)
      call fill
      do 30 i = 1, n
   30 a(i+6) = b(i) + big
      print *, b(2), b(n)
      call fill
      do 40 k = 1, 2
   40 call add(a, b, n + k)
      print *, big, b(1), b(n)
      end
      subroutine fill
      common /store/ w(1)
      do 10 i = 1, 45
   10 w(i) = 50 - i
      end
      subroutine add(x, y, n)
      real x(n), y(n)
      do 10 i = 1, n
   10 y(i) = y(i) + x(i)
      end
