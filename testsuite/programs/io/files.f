c     Positioning, appending, direct access, INQUIRE, and the bytes of unformatted records.
c     grids: 1x1 1x3 2x2
      integer big(100000), raw(7)
      character*12 q(8), line
      logical there, connected
      open (1, file='text')
      write (1, '(i5)') (i, i = 1, 3000)
      rewind 1
      n = 0
      do 10 i = 1, 2000
         read (1, *) j
   10 n = n + j
      backspace 1
      backspace 1
      read (1, '(i5)') j
      write (1, '(a)') 'now last'
      close (1)
      open (1, file='text', access='append')
      write (1, '(a)', advance='no') 'appended'
      close (1)
      open (1, file='text', status='old')
      do 20 i = 1, 5000
   20 read (1, '(a)', end=30) line
   30 backspace 1
      backspace 1
      backspace 1
      read (1, '(a)') line
      print *, n, j, i, line
      inquire (file='text', number=k, opened=connected, size=n)
      print *, k, connected, n
      close (1, status='delete')
      inquire (file='text', exist=there)
      print *, there

      do 40 i = 1, 100000
   40 big(i) = i
      open (2, file='binary', form='unformatted')
      write (2) 7, 'abcd'
      write (2)
      write (2) big
      write (2) 2.5d0
      backspace 2
      backspace 2
      big(100000) = 0
      read (2) big
      read (2) x
      rewind 2
      read (2) i
      read (2)
      read (2) j
      endfile 2
      close (2)
      open (2, file='binary', access='stream')
      read (2) raw
      read (2, pos=400029) k
      print *, big(100000), i, j, raw, k
      close (2)
      open (2, file='binary', form='unformatted', convert='big_endian')
      write (2) 1
      close (2)
      open (2, file='binary', access='direct', recl=12)
      read (2, rec=1) (raw(i), i = 1, 3)
      print '(3z9.8)', (raw(i), i = 1, 3)
      close (2, status='delete')

      open (3, file='table', access='direct', form='formatted', recl=6,
     &  blank='zero')
      write (3, '(i3)', rec=4) 4, 5
      write (3, '(i3)', rec=1) 1
      read (3, '(i4)', rec=4) i, j
      inquire (3, nextrec=n, recl=k, access=q(1), form=q(2), blank=q(3),
     &  direct=q(4), sequential=q(5), name=q(6), action=q(7), pad=q(8))
      print *, i, j, n, k, q
      close (3, status='delete')
      write (12, *) 'by default'
      rewind 12
      read (12, '(a)') line
      inquire (12, name=q(1))
      print *, line, q(1)
      close (12, status='delete')
      end
