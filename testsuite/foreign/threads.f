c     Tests threads of a C library that call back and write to our unit,
c     also while a statement of ours is under way.
      program threads
      integer a(4), spawn
c$    SINGLECOPY a(SPLIT RING)
      open (10, file='log', form='unformatted', status='replace')
      print *, 'threads', spawn()
      rewind 10
      n = 0
   10 read (10, end=20) a
      if (a(1) .ne. a(4)) print *, 'torn'
      n = n + a(2)
      go to 10
   20 print *, n
      end

      subroutine work(k)
      do 10 i = 1, 500
   10 write (10) k, i, i, k
      end
