      subroutine input(k)
      read (5, *) k
      end

      subroutine output
      character*8 word
      call getarg(1, word)
      call get_command_argument(1, word(5:6), n, k)
      call get_command_argument(2, length=m, status=l)
      print *, n, k, m, l
      print *, 'theirs ', word, iargc(), irand(0)
      end

      subroutine move(iu)
      character*8 line
      read (iu, '(a)', advance='no', size=n, eor=10) line
   10 backspace iu
      read (iu, '(a)') line
      print *, line, n, ftell(iu)
      write (iu, '(a)') 'four'
      flush (iu)
      call system('cat text')
      endfile iu
      rewind iu
      read (iu, *)
      read (iu, *)
      end

      subroutine direct(iu)
      double precision d(3)
      inquire (iolength=n) x, y
      inquire (iolength=m) d, 'ab'
      open (newunit=iu, file='direct', access='direct', recl=n,
     &      form='unformatted', status='replace', action='readwrite')
      write (iu, rec=2) 1.5, real(m)
      open (12, status='scratch', access='stream')
      write (12, pos=3) 'abc', 7
      read (12, pos=6) k
      inquire (12, pos=m, size=n)
      print *, k, m, n
      close (12, status='delete')
      end

      subroutine ask(iu)
      character*12 t(14)
      logical l(3)
      inquire (iu, exist=l(1), opened=l(2), named=l(3), nextrec=i,
     &  recl=j, access=t(1), form=t(2), blank=t(3), position=t(4),
     &  action=t(5), delim=t(6), pad=t(7), name=t(8), sequential=t(9),
     &  direct=t(10), formatted=t(11), unformatted=t(12), read=t(13),
     &  stream=t(14))
      print '(3l2, 2i3/(5a))', l, i, j, t
      inquire (file='text', number=i, write=t(1), readwrite=t(2),
     &  decimal=t(3), convert=t(4))
      print *, i, t(1:4)
      end

      subroutine items
      integer m(3, 4)
      integer*2 h
      integer*8 g
      logical*1 q
      complex*16 z(2)
      character*6 lines(3), name
      namelist /group/ m, q, z, name
      data m /1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12/
      data h, g, q, z /-2, 3, .true., 2*(1d0, 2d0)/, lines /3*'-'/
      print *, m(2, :), m(3:1:-2, 2:3), m(2:1, :), h, g, q, z, 1.5, ''
      write (lines(1:3:2), '(i3)') 4, 5
      read (lines, '(i3//i3)') i, j
      write (name, '(2i2)') j, i
      print '(4a)', lines, name
      read (5, group)
      write (6, group)
      end

      subroutine errors
      character*40 message
      integer v(3)
      data v /3*0/
      message = 'x'
      read (message, *, iostat=k) (v(i), i = 1, 3)
      print *, k, v
      open (11, file='missing', status='old', err=10)
      print *, 'not reached'
   10 read (10, *, end=20, iomsg=message) i
      print *, 'not reached'
   20 print *, message
      end

      subroutine draw
      double precision d(3)
      integer seed(8)
      call random_number(x)
      call random_seed(size=n)
      call random_seed(get=seed)
      call random_number(d)
      call random_seed(put=seed)
      print *, x, n, seed, d
      end

      subroutine finish
      write (6, '(a)') 'the end'
      stop
      end
