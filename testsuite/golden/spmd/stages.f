c     A clock in the lead, a counter and an exit in the commit.
      program staged
      real hits(9)
      t = 0
      k = 0
c$    LOOP SCATTER RING
      do 10 i = 1, 1000
         t = t + 0.1
         y = sin(t)*exp(cos(t))
         if (y .gt. 1.4) then
            k = k + 1
            hits(k) = t
            if (k .eq. 9) go to 20
         end if
   10 continue
   20 print *, hits
      end
