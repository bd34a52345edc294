c     The library routines on files, units and commands.
      integer s(13), t(13), fstat, chmod, v(9)
      integer*8 wide(8)
      character c, name*20, text*30, modes(9)*12
      data modes /'644', 'u+x,g-r', 'a=r', '+w', 'go=u', 'a+X',
     &   'u=rwx-w', 'u+q', ' '/
      call umask(18, iold)
      call umask(18, iold)
      print *, iold
      open (10, file='a.txt')
      write (10, '(a)') 'hello'
      call flush(10)
      call stat('a.txt', s, k)
      print '(i3,o8,2i4)', k, s(3), s(4), s(8)
      print *, fstat(10, t), t(2) .eq. s(2), s(5) .eq. getuid()
      k = fnum(6)
      print *, s(6) .eq. getgid(), fnum(5), k, fnum(0), fnum(11)
      print *, fnum(10) .gt. 2, isatty(10)
      call ttynam(10, name)
      print *, '[', name, ']'
      call stat('missing', s, k)
      print *, k, s(8), ierrno()
      call gerror(text)
      print *, text
      call link('a.txt', 'b.txt', k)
      call link('a.txt', 'b.txt', m)
      print *, k, m
      call symlnk('a.txt', 'c.txt')
      call stat('c.txt', s)
      call lstat('c.txt', t)
      print '(2(o8,i3))', s(3), s(4), t(3), t(4)
      do 10 i = 1, 9
         k = chmod('a.txt', modes(i))
         call stat('a.txt', s)
         print '(a,i3,o8)', modes(i), k, s(3)
   10 continue
      print *, chmod('missing', '600'), access('a.txt', 'z')
      rewind 10
      call fgetc(10, c)
      print *, c
      call functions
      open (12, file='bytes', access='stream')
      do 20 i = 1, 3
         call fputc(12, char(64 + i))
   20 continue
      rewind 12
      do 30 i = 1, 4
         call fgetc(12, c, k)
         print *, c, k
   30 continue
      call fput('o')
      call fput('k')
      call fput(char(10))
      call fget(c, k)
      print *, k
      call gmtime(1000000000, v)
      print *, v
      call date_and_time(values=wide)
      print *, wide(1) .gt. 2000
      text = 'unchanged'
      k = -7
      call execute_command_line('exit 3', .true., k, m, text)
      print *, k, m, text
      call execute_command_line('exit 127', exitstat=k, cmdstat=m,
     &   cmdmsg=text)
      print *, k, m, text
      print *, kill(getpid(), 0), kill(getpid(), 99)
      end
      subroutine functions
      integer s(13), stat, fgetc, umask
      character name*4
      k = fgetc(10, name)
      print *, k, name, fgetc(11, name), len(ttynam(10)), umask(18)
      print *, stat('missing', s), link('a.txt', 'b.txt')
      end
