c     Jumps into loops and blocks, shared terminal labels, and the old
c     shapes that become IF and WHILE.
      program jumps
      logical small
      n = 0
c     An extended range.
      do 20 i = 1, 7, 2
         if (i .gt. 2) go to 100
   10    n = n + i
   20 continue
      print *, n, i
      go to 30
  100 n = n*10
      go to 10
c     The outer loop skips the inner one by its terminal label.
   30 n = 0
      do 40 i = 1, 4
         if (i .eq. 3) go to 40
         do 40 j = 1, i
            if (j .eq. 2) go to 40
            n = n + 10*i + j
   40 continue
      print *, n
c     From one branch into the other, and to an END IF from outside.
      do 70 i = 1, 3
         if (i .eq. 3) go to 60
         if (i .eq. 1) then
            print *, 'then'
            go to 50
         else
            print *, 'else'
   50       print *, 'both'
   60    end if
   70 continue
      k = 27
      n = 0
   80 if (k .eq. 1) go to 90
      if (mod(k, 2)) 82, 81, 82
   81 k = k/2
      go to 83
   82 k = 3*k + 1
   83 n = n + 1
      go to 80
   90 print *, n
c     Conditions that call functions.
      n = 0
      do while (small(n))
         n = n + 1
         if (n .eq. 1) cycle
         if (n .eq. 2) then
            print *, 'two'
         else if (small(n + 10)) then
            print *, 'never'
         else if (small(n - 10)) then
            print *, 'last'
         end if
      end do
      do 95 x = 0.1, 1.0, 0.3
   95 n = n + 1
      print *, n, x
      check: if (n .gt. 0) then
         if (n .gt. 1) exit check
         print *, 'one'
      end if check
      if (n .lt. 0) if (n) 99, 99, 99
      return
   99 end

      logical function small(n)
      print *, 'small', n
      small = n .lt. 3
      end
