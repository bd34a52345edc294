c     SIGNAL and ALARM. An alarm cuts a sleep short.
      external count, last
      common /seen/ n
      n = 0
      call signal(10, count)
      call kill(getpid(), 10)
      call kill(getpid(), 10)
      print *, n
      call signal(10, 1)
      call kill(getpid(), 10)
      call signal(10, 1, k)
      call signal(9, count, m)
      print *, n, k, m
      call signal(10, count)
      call kill(getpid(), 10)
      print *, n
      call alarm(1, count)
      call await(n, n + 1)
      call alarm(100, count)
      call alarm(1, last, left)
      print *, left .gt. 90
      call sleep(30)
      print *, 'too late'
      end
      subroutine await(n, wanted)
      integer wanted
      do while (n .lt. wanted)
         call sleep(1)
      end do
      end
      subroutine count
      common /seen/ n
      n = n + 1
      end
      subroutine last
      print *, 'time is up'
      stop
      end
