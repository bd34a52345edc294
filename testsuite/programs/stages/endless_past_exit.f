c     The iterations after the exit would never end: one does not
c     converge, with much work in each step, and others have wild bounds: in
c     the work, in a routine, and in the lead.
c     expect: shared
      program past
      integer steps(40)
      double precision rate(40), x(40)
      do 5 i = 1, 40
         rate(i) = 0.5
         steps(i) = i
         x(i) = 0
    5 continue
      rate(30) = -1
      steps(30) = -1
      do 6 i = 31, 40
         rate(i) = 1
    6 steps(i) = 2000000000
c$    LOOP SCATTER RING
      do 10 i = 1, 40
         if (rate(i) .lt. 0) go to 20
         call relax(rate(i), x(i))
   10 continue
   20 print *, i, x(29), x(31)
c$    LOOP SCATTER RING
      do 40 i = 1, 40
         if (steps(i) .lt. 0) go to 50
         do 30 j = 1, steps(i)
         do 30 k = 1, 1000
   30    x(i) = sqrt(x(i) + k)
   40 continue
   50 print *, i, x(29), x(31)
      seed = 0.3
c$    LOOP SCATTER RING
      do 60 i = 1, 40
         call skip(steps(i), seed)
         call relax(0.5d0, x(i))
         call sweep(steps(i), x(i))
         if (x(i)*steps(i) .lt. 0) go to 70
   60 x(i) = x(i) + seed
   70 print *, i, seed, x(29), x(31)
      end

      subroutine skip(n, seed)
      do 10 j = 1, n
      do 10 k = 1, n
   10 seed = 3.9*seed*(1 - seed)
      end

      subroutine sweep(n, x)
      double precision x
      do 10 j = 1, n
      do 10 k = 1, n
   10 x = sqrt(x + k)
      end

      subroutine relax(rate, x)
      double precision rate, x, error
      error = 1
   10 do 20 k = 1, 1000
   20 x = sqrt(x + k*error)
      error = error*rate
      if (error .gt. 1d-9) go to 10
      end
