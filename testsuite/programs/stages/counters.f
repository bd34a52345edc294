c     Counters and running values that the work decides: in an inner loop,
c     for bins, in a routine that stores, under a test for room, and with
c     a jump past what only a new record does.
c     expect: shared
c     stats: shared_iterations >= 450
      program count
      implicit double precision (a-h,o-z)
      parameter (n = 90)
      dimension x(n), v(3), best(3,20), top(n)
c$    SINGLECOPY x(SPLIT RING), top(SPLIT RING)
      integer first(n+1), pair(n*n), inbin(4), bin(n,4)
      common /kept/ rows(3,n), nrow
      data inbin /4*0/, top /n*0d0/
      do 10 i = 1, n
   10 x(i) = mod(37*i, 101) / 20d0
      k = 0
c$    LOOP SPLIT RING
      do 30 i = 1, n
         first(i) = k + 1
         do 20 j = 1, i - 1
            if (heavy(x(i) - x(j)) .gt. 1.4d0) then
               k = k + 1
               pair(k) = j
            end if
   20    continue
   30 continue
      print '(10i5)', k, (first(i), i = 1, n, 11), (pair(i), i = k-9, k)
c$    LOOP SCATTER RING
      do 40 i = 1, n
         m = 1 + mod(int(10*abs(heavy(x(i)))), 4)
         inbin(m) = inbin(m) + 1
         bin(inbin(m),m) = i
   40 continue
      print '(12i5)', inbin, (bin(1,m), bin(inbin(m),m), m = 1, 4)
      nrow = 0
c$    LOOP SPLIT RING
      do 60 i = 1, n
         do 50 m = 1, 3
   50    v(m) = heavy(m*x(i))
         if (v(1) .gt. v(2)) call store(v, x(i))
   60 continue
      print '(i4,6f11.7)', nrow, (rows(m,2), rows(m,nrow), m = 1, 3)
      nbest = 0
c$    LOOP SPLIT RING
      do 90 i = 1, n
         do 70 m = 1, 3
   70    v(m) = heavy(m + x(i))
         if (v(3) .gt. 0 .and. nbest .lt. 20) then
            nbest = nbest + 1
            do 80 m = 1, 3
   80       best(m,nbest) = v(m) + x(i)
         end if
   90 continue
      print '(i4,6f11.7)', nbest, (best(m,1), best(m,nbest), m = 1, 3)
      record = -9
c$    LOOP SPLIT RING
      do 100 i = 1, n
         h = heavy(x(i))
         if (h .le. record) go to 100
         record = h
         top(i) = h
         print '(a,i3,f11.7)', ' a record at', i, record
  100 continue
      print '(3f11.7)', record, top(1), top(n)
      end

      subroutine store(v, scale)
      implicit double precision (a-h,o-z)
      dimension v(3)
      common /kept/ rows(3,90), nrow
      nrow = nrow + 1
      do 10 m = 1, 3
   10 rows(m,nrow) = scale*v(m)
      end

      double precision function heavy(x)
      double precision x
      heavy = 0
      do 10 k = 1, 60
   10 heavy = heavy + sin(k*x)/k
      end
