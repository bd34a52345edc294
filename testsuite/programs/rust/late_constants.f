c     Values that LLVM finds to be constant only late, and that cancel.
      real a(4), b(2)
      data a /32767., -32.766, 2*587./, b /2*1000./
      print *, 'start'
      call perhaps(b, 0)
      if (a(4) - 587) 20, 10, 20
   10 print *, 'equal'
   20 if (b(2) - 1000) 40, 30, 40
   30 print *, 'equal'
   40 end

      subroutine perhaps(b, k)
      real b(2)
      if (k .gt. 0) b(2) = 1
      end
