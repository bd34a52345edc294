c     Writes and reads a million numbers in several ways, and tells the
c     processor time of each on standard error.
      program numbers
      integer n
      parameter (n = 1000000)
      double precision a(n), b(n), c(n)
      integer k(n), i
      do 10 i = 1, n
         a(i) = 1000*sin(dble(i))
         k(i) = 37*i
   10 continue
      open (1, status='scratch')
      call lap(' ')
      write (1, '(5e16.8)') a
      call lap('write 5E16.8')
      read (1, '(5e16.8)') b
      call lap('read 5E16.8')
      write (1, '(8i10)') (k(i), i = 1, n)
      call lap('write 8I10')
      read (1, '(8i10)') k
      call lap('read 8I10')
      write (1, *) a
      call lap('write *')
      read (1, *) c
      call lap('read *')
      do 20 i = 1, n
         print '(f12.4, g14.6)', b(i), c(i) + k(i)
   20 continue
      call lap('print by line')
      end

      subroutine lap(title)
      character*(*) title
      real now, before
      save before
      rewind 1
      call cpu_time(now)
      if (title .ne. ' ') write (0, '(a14, f7.3)') title, now - before
      before = now
      end
