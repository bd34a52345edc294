c     Loops that cannot be shared out because of their form.
      program forms
      real v(8)
      n = 1
c$    LOOP SPLIT RING
      do while (n .lt. 8)
         n = 2*n
      end do
c$    LOOP SPLIT RING
      do 10 x = 1, 8
   10 v(int(x)) = x
c$    LOOP SPLIT RING
      do 30 i = 1, 8
         if (i .eq. n) go to 40
   20    v(i) = 0
   30 continue
      stop
   40 print *, v(i)
      go to 20
      end
