c     A record of a sequential file may not be longer than its RECL.
      integer a(4)
      character line*20
      data a /1, 2, 3, 4/
      open (10, form='unformatted', recl=12, status='scratch')
      write (10, iostat=k) a(1), a(2), a(3)
      write (10, iostat=m) a
      print *, k, m
      open (11, file='long', form='unformatted')
      write (11) a
      close (11)
      open (11, file='long', form='unformatted', recl=8)
      read (11, iostat=k) i, j
      rewind 11
      read (11, iostat=m) i, j, l
      print *, k, m, i, j
      open (12, file='text', recl=6)
      write (12, '(a)', iostat=k) 'sixsix'
      write (12, '(a)', iostat=m) 'seventh'
      print *, k, m
      close (12)
      open (12, file='text')
      write (12, '(a)') '123456789012', 'abcdefghijkl', 'last'
      close (12)
      open (12, file='text', recl=6)
      read (12, '(a)', iostat=k) line
      print *, k, line
      read (12, '(a4)', iostat=k) line
      print *, k, line
      end
