c     Tests that gfortran's statements and ours share units, positions
c     and the standard streams.
      program both
      integer a(6), s, seed(8)
      character*20 line
c$    SINGLECOPY a(SPLIT RING)
      data seed /1, 2, 3, 4, 5, 6, 7, 8/
      read *, a(1)
      call input(a(2))
      read *, a(3)
      call input(a(4))
      read *, a(5), a(6)
      s = 0
c$    LOOP SPLIT RING
      do 10 i = 1, 6
   10 s = s + i*a(i)
      write (6, '(a, i4, $)') 'sum', s
      call output
      open (10, file='text', status='replace')
      write (10, '(a)') 'one', 'two', 'three'
      rewind 10
      read (10, '(a)') line
      call move(10)
      read (10, '(a)', iostat=k) line
      print *, line, k
      call direct(iu)
      read (iu, rec=2) x, y
      open (newunit=ju, status='scratch')
      print *, x, y, iu .ne. ju
      call ask(iu)
      call items
      call errors
      call random_seed(put=seed)
      call draw
      call random_number(x)
      print *, irand(0), x
      call finish
      end
