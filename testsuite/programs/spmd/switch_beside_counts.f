c     The timers count their calls even while they are off, in an array
c     that lies just before their switch.
c     expect: shared
      program counts
      real a(60)
      logical timing
      common /timers/ spent(4), ncalls(4), timing
      timing = iargc() .gt. 0
c$    LOOP SPLIT RING
      do 10 i = 1, 60
         a(i) = sqrt(real(i))
   10 call tick(2)
      print *, a(7), a(60), ncalls
      end

      subroutine tick(k)
      logical timing
      common /timers/ spent(4), ncalls(4), timing
      ncalls(k) = ncalls(k) + 1
      if (timing) call cpu_time(spent(k))
      end
