c     Event loops that read their own input: in a callee, with a count
c     and a list, null values, a sentinel, a search, and a bad record.
c     Each leaves the file where the serial loop leaves it.
c     expect: shared
c     stats: shared_iterations >= 330
      program input
      implicit double precision (a-h,o-z)
      dimension x(20), got(200)
c$    SINGLECOPY got(SPLIT RING)
      character*40 line
      open (10, status='scratch')
      do 10 i = 1, 150
         write (10, *) 1 + mod(i,7)
         write (10, '(4f8.3)') (0.01d0*i*k, k = 1, 1 + mod(i,7))
   10 continue
      write (10, *) -1
      do 20 i = 1, 120
         if (mod(i,9) .eq. 0) write (10, '(a)') '# a comment'
         if (mod(i,5) .ne. 0) write (10, *) i, 0.1d0*i
         if (mod(i,5) .eq. 0) write (10, *) i, ' /'
   20 continue
      write (10, '(i4)') (i, i = 1, 90)
      write (10, *) 'bad'
      write (10, *) (0.5d0*i, i = 1, 3)
      write (10, *) (0.7d0*i, i = 1, 3)
      rewind 10
      s = 0
c$    LOOP SPLIT RING
      do 40 iev = 1, 100000
         call event(10, m, x)
         if (m .lt. 0) go to 50
         t = 0
         do 30 k = 1, m
   30    t = t + heavy(x(k))
         s = s + t
         if (mod(iev,40) .eq. 0) print '(i4,f14.9)', iev, t
   40 continue
   50 print '(2i5,1pe24.16)', iev, m, s
      y = 0
c$    LOOP SCATTER RING
      do 60 k = 1, 1000
         read (10, '(a)') line
         if (line(1:1) .eq. '#') go to 60
         read (line, *) id, y
         s = s + heavy(y)
         if (heavy(1d0*id) .gt. 1.2d0 .and. id .gt. 100) go to 70
   60 continue
   70 print '(2i5,1p2e24.16)', k, id, y, s
   80 read (10, '(a)') line
      if (line(1:4) .ne. '   1') go to 80
c$    LOOP SPLIT RING
      do 90 k = 1, 200
         read (10, *, iostat=ios) got(k)
         if (ios .ne. 0) go to 100
         got(k) = heavy(got(k))
   90 continue
  100 print '(i4,l2,2f14.9)', k, ios .gt. 0, got(1), got(k-1)
c$    LOOP SPLIT RING
      do 110 k = 1, 2
         call three(got(k), got(k+10), got(k+20))
  110 got(k) = heavy(got(k) + got(k+20))
      print '(2f14.9)', got(2), got(12)
      end

      subroutine three(a, b, c)
      double precision a, b, c
      read (10, *) a, b, c
      end

      subroutine event(nin, m, x)
      double precision x(20)
      read (nin, *) m
      if (m .gt. 0) read (nin, '(4f8.3)') (x(k), k = 1, m)
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
