c     Implied loops, sections and internal files in lists of items.
      program lists
      integer a(5), b(2,3)
      character line*20, cards(3)*8, fmt(2)*4
      complex c
      logical there
      namelist /group/ n, c
      data fmt /'(2i3', ',i4)'/, a /5*0/
      line = '3 10 20 30'
      read (line, *) n, (a(i), i = 1, n)
      print *, n, i, a
      read (line, *, end=10) (a(i), i = 1, 5), (b(1,j), j = 1, 3)
      print *, 'not reached'
   10 print *, a
      write (cards, '(2i4)') ((10*i + j, i = 1, 2), j = 1, 3)
      read (cards, '(2i4)') b
      print fmt, b(2,:), (b(1,j), j = 3, 1, -1)
      read (line(3:), '(i2)', iostat=ios) a(2)
      c = (1, 2)
      print *, ios, a(2), c*c, (c), (x, x = 1.0, 2.0, 0.5)
      read (fmt(1), '(i4)', err=20) n
      print *, 'not reached'
   20 inquire (file='no such file', exist=there)
      write (unit=*, fmt='(l2)') there
      write (*, nml=group)
      end
