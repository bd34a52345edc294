      program lone
      real x(100)
c$    reduce the step (by half) if need be
c$    REDUCE(SUM: s)
      s = 0
c$    REDUCE(SUM: s) PRIVATE(x)
      do 10 i = 1, 100
   10 s = s + x(i)
c$    REDUCE(SUM: s)
      do while (s .lt. 1)
         s = s + 0.1
      end do
      end
