c     Obstacles under tests that are false all through their loops, in
c     many spellings. The loops run nine times, with 100 iterations each.
c     expect: shared
c     stats: shared_iterations >= 900
      program off
      parameter (n = 100, level = 0)
      double precision a(n), spent, begun, f
      integer ipar(5), flags
      logical timing, quiet, talks
      character*4 mode
      common /clock/ spent(4), begun(4), timing
      common /prints/ iprint, flags(0:3)
      external f
c$    SINGLECOPY a(SPLIT RING)
      timing = iargc() .gt. 5
      iprint = iargc()
      quiet = .not. timing
      mode = 'FAST'
      do 5 k = 1, 4
         flags(k-1) = iprint
    5 ipar(k) = iprint
c$    LOOP SPLIT RING
      do 10 i = 1, n
         if (timing) call start(2)
         a(i) = i
         if (level .gt. 0) print *, i
         if (iprint .gt. 2 .and. a(i) .gt. 7) write (6,*) i
         if (mode .eq. 'SLOW' .or. ipar(2) .ne. 0) go to 99
         if (timing) call finish(2)
   10 continue
c$    LOOP SPLIT RING
      do 20 i = 1, n
   20 call outer(a(i), i)
c$    LOOP SPLIT RING
      do 30 i = 1, n
   30 call passed(a(i), quiet, ipar(2), .false.)
c$    LOOP SPLIT RING
      do 40 i = 1, n
         if (talks(3)) print *, i
   40 a(i) = a(i) + 1
c$    LOOP SPLIT RING
      do 50 i = 1, n
   50 call apply(f, a(i))
      do 65 it = 1, 3
c$    LOOP SPLIT RING
         do 60 i = 1, n
            if (mod(it, ipar(4) + 7) .eq. 0) print *, i
   60    a(i) = a(i) + it
   65 continue
c$    LOOP SPLIT RING
      do 70 i = 1, n
         call tic
         call aside(a(i))
   70 call toc
   99 print *, a(1), a(37), a(n), i
      end

      subroutine start(k)
      double precision spent, begun
      logical timing
      common /clock/ spent(4), begun(4), timing
      if (.not. timing) return
      if (k .lt. 1) return
      call cpu_time(begun(k))
      end

      subroutine finish(k)
      double precision spent, begun, now
      logical timing
      common /clock/ spent(4), begun(4), timing
      if (.not. timing) go to 9
      call cpu_time(now)
      spent(k) = spent(k) + now - begun(k)
    9 end

      subroutine outer(x, i)
      double precision x
      call start(1)
      call inner(x, i)
      call finish(1)
      end

      subroutine inner(x, i)
      double precision x
      logical debug, traced
      integer flags
      common /prints/ iprint, flags(4)
      save traced, last
      data traced, last /.false., 0/
      debug = flags(4) .ge. 3
      x = sqrt(x) + i
      if (debug) print *, x
      if (traced) last = mod(3*last + i, 101)
      end

      subroutine passed(x, quiet, iopt, loud)
      double precision x
      logical quiet, loud
      integer iopt(*)
      x = 3*x
      if (loud) print *, 'loud'
      if (iopt(2) .eq. 1) read *, x
      if (quiet) return
      print *, x
      end

      logical function talks(level)
      integer flags
      common /prints/ iprint, flags(4)
      talks = iprint .ge. level
      end

      subroutine apply(g, x)
      double precision g, x
      x = g(x)
      end

      double precision function f(x)
      double precision x
      call start(3)
      f = x / 7
      end

      subroutine tic
      double precision spent, begun
      logical timing
      common /clock/ spent(4), begun(4), timing
      if (timing) call cpu_time(begun(4))
      return
      entry toc
      if (.not. timing) return
      call finish(4)
      return
      entry report
      print *, spent
      end

      subroutine aside(x)
      double precision x
      integer flags
      common /prints/ iprint, flags(4)
      if (iprint .gt. 0) go to 900
   10 x = x + 1
      return
  900 print *, x
      go to 10
      end
