c     Each broken statement costs one error, and blocks still match.
      program broken
      real a(10, b(3)
      integr k
      x = 1 +
      y = (2))
      if (x .gt. 1 then
         z = 'never closed
      else if (x .gte. 2) then
         a(1) = b(2) @ 3
      end if
      do 10 i = 1, 10,
         call s(1, , 2)
   10 continue
      format (i5)
      total = first + second + third + fourth + fifth + (sixth + seventh + 1)
      go to 1.5
      end
