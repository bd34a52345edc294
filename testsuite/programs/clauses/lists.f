c     A list that is written up to its counter needs no clause. One that
c     lags behind its counter carries values between the iterations.
c     expect: shared
c     stats: shared_iterations >= 40
      program lists
      parameter (n = 30, m = 40)
      integer a(n,m), s(m), w(n), v(n), u(0:2*n)
c$    SINGLECOPY a(*, SPLIT RING), s(SPLIT RING)
      do 10 j = 1, m
      do 10 i = 1, n
   10 a(i,j) = mod(i*j + i, 11)
c$    LOOP SPLIT RING
      do 50 j = 1, m
         k = 0
         do 20 i = 1, n
            if (a(i,j) .lt. 4) go to 20
            k = k + 1
            w(k) = i
   20    continue
         last = 0
         do 30 i = 1, n
            if (a(i,j) .eq. 10) exit
            last = i
   30    v(i) = a(i,j)*j
         s(j) = 0
         do 40 l = 1, k
   40    s(j) = s(j) + l*w(l)
         do 45 l = 1, last
   45    s(j) = s(j) + v(l)
   50 continue
      print *, s
      do 60 i = 0, 2*n
   60 u(i) = i
c$    LOOP SPLIT RING
      do 90 j = 1, m
         k = 0
         do 70 i = 1, n
            if (a(i,j) .gt. 4) then
               k = k + 1
               u(k) = i + j
            else if (a(i,j) .eq. 3) then
               k = k + 1
            end if
   70    continue
         do 80 l = 1, k
   80    s(j) = s(j) + l*u(l)
   90 continue
      print *, s
      end
