c     Library routines, whose results every PE must get.
c     grids: 1x1 1x3
c     status: 7
c     stderr: STOP 7
      character*24 text
      real times(2)
      integer today(8)
      print *, 'ours first'
      call system('echo then theirs; echo 5 > from_shell; exit 3', k)
      open (1, file='from_shell')
      read (1, *) n
      close (1)
      call rename('from_shell', 'renamed', i)
      call unlink('from_shell', j)
      print *, k, n, i, j, access('renamed', 'r')
      call getenv('OXY_NOT_SET', text)
      print *, iargc(), len_trim(text)
      print *, rand(), rand(0), irand(), irand(1), rand(12)
      call cpu_time(t)
      call system_clock(icount, irate)
      call date_and_time(values=today)
      call fdate(text)
      print *, t .ge. 0, etime(times) .ge. 0, irate, today(1) .gt. 2000,
     &  text(14:14)
      n = 1
      print *, ishftc(n, -1), ishftc(6*n, 1, 3), popcnt(-n), leadz(n)
      text = '  abc'
      text = text(3:5) // text
      print *, text, index(text, 'bc', .true.), adjustr(text(1:10))
      stop 7
      end
