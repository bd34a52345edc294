      subroutine show
      include 'grid.h'
      total = 0
      do 10 i = 1, int(z'64')
   10 total = total +
     &   a(i)
      print 20, 'l', total
   20 format (2hto, "ta", a, f8.1)
      end
