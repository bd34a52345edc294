c     Fields that reach past the end of a record, and SIZE=.
      character*4 t
      character*5 s
      character*7 line
      open (10, status='scratch')
      write (10, '(a)') 'abcdefg', 'ab', 'abcdefghijkl', 'abcdefg'
      rewind 10
      do 10 i = 1, 3
         read (10, '(a10)') t
   10 print *, '[', t, ']'
      read (10, '(a2,a80)') s, t
      print *, '[', s, '][', t, ']'
      line = 'abcdefg'
      read (line, '(a10)') t
      print *, '[', t, ']'

      rewind 10
      write (10, '(a)') 'abc,12,4 efghijkl', 'last'
      rewind 10
      read (10, '(2x,a2,i5,1x)', advance='no', size=n) s, k
      print *, s, k, n
      read (10, '(2x,a20)', advance='no', size=n, eor=20) s
      print *, 'no end of record'
   20 print *, s, n

c     An advancing READ finds one empty record after the last one.
      read (10, '(a)', advance='no', iostat=ios, size=n) s
      print *, s, ios, n
      do 30 i = 1, 2
         s = '?'
         read (10, '(a)', iostat=ios) s
   30 print *, s, ios
c     A non-advancing one does not.
      rewind 10
      do 40 i = 1, 3
         read (10, '(a20)', advance='no', iostat=ios, size=n) s
   40 print *, ios, n
      end
