c     The IOSTAT value and the jump for each kind of failure.
c     grids: 1x1 1x2 2x3
      character*8 text, two(2), message*40
      integer k(5)
      logical l
      text = '12x'
      read (text, '(i3)', iostat=ios, iomsg=message) i
      print *, ios, message
      read (text, *, iostat=ios) x
      print *, ios
      read (text, '(l3)', iostat=ios) l
      print *, ios
      two(1) = '99999999'
      two(2) = ' '
      read (two, *, iostat=ios) i, j
      print *, ios, i
      write (text, '(i9)', iostat=ios) 1
      print *, ios
      write (two, '(i2)', iostat=ios) 1, 2, 3
      print *, ios
      text = '1 2 x 4'
      read (text, *, iostat=ios) (k(i), i = 1, 5)
      print *, ios, i
      text = '(i2,q)'
      write (two, text, iostat=ios) 1, 2
      print *, ios
      text = '(f5.1)'
      write (two, text, iostat=ios) 1
      print *, ios
      text = '(1x)'
      write (two, text, iostat=ios) 1
      print *, ios
      open (1, file='missing', status='old', iostat=ios)
      print *, ios
      open (1, file='made', status='new')
      text = 'sideways'
      open (2, file='other', access=text, iostat=ios)
      print *, ios
      write (1, '(2i3)') 1, 2, 3
      write (1, iostat=ios) 1
      print *, ios
      rewind 1
      read (1, *, end=10) (k(i), i = 1, 5)
   10 print *, i, k(3)
      read (1, *, iostat=ios) j
      print *, ios
      close (1)
      open (1, file='made', status='new', err=20)
      print *, 'not reached'
   20 open (1, file='made', action='read')
      write (1, *, iostat=ios) 1
      print *, ios
      read (1, '(a4)', advance='no', iostat=ios) text
      print *, ios, text
      read (1, '(a4)', advance='no', iostat=ios) text
      print *, ios, text
      read (1, *) i
      print *, i
      close (1, status='delete')
      open (3, status='scratch', form='unformatted')
      write (3) 1, 2
      write (3) 3
      rewind 3
      read (3, iostat=ios) k
      print *, ios, k(2)
      open (4, status='scratch', access='direct', recl=8)
      write (4, rec=1, iostat=ios) k
      print *, ios
      read (4, rec=9, iostat=ios) i
      print *, ios
      backspace (4, iostat=ios)
      print *, ios
      end
