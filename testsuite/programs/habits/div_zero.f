c     Tests that an integer division by zero ends the program.
c     status: 2
c     stderr: div_zero.f:15: an integer is divided by zero
      program div
      integer count
      count = 0
      do 10 i = 1, 5
   10 if (i .gt. 7) count = count + 1
      print *, 'before'
      call mean(100, count)
      print *, 'after'
      end
      subroutine mean(total, n)
      integer total
      print *, total / n
      end
