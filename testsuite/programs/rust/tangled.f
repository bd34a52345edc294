c     Jumps of every shape: into the middle of a cycle, out of line and
c     back, out of nested loops, and between cycles that overlap.
      program tangle
      integer i, j, k, n, gcd
      do 5 n = 1, 6
         call twoway(n)
    5 continue
      print *, gcd(84, 36), gcd(5, 0)

      k = 0
      go to 20
   10 k = k + 3
   20 if (k .lt. 10) go to 10
      if (k .gt. 5) go to 90
   30 print *, 'back', k

      i = 0
      j = 0
   40 i = i + 1
   50 j = j + 1
      if (mod(j, 3) .ne. 0) go to 40
      if (j .lt. 10) go to 50
      print *, i, j

      do 70 i = 1, 9
         do 60 j = i, 1, -2
            if (j .eq. 4) go to 70
            if (i*j .eq. 21) go to 80
            k = k + j
   60    continue
         k = k + 100
   70 continue
   80 print *, i, j, k
      n = 3
      do 85 n = n, n + 4, n - 1
         if (n .eq. 5) go to 85
         k = k + n
   85 continue
      print *, n, k
      do 87 i = 2147483645, 2147483647
         k = k + 1
         if (i .eq. 2147483647) go to 88
   87 continue
   88 print *, k
      stop
   90 k = -k
      go to 30
      end

      subroutine twoway(n)
      m = n
      k = 0
      go to (10, 20, 30), mod(n, 4)
   10 k = 10*k + 1
      m = m - 1
      if (m) 40, 20, 30
   20 k = 10*k + 2
      if (m .eq. 0) go to 40
   30 k = 10*k + 3
      m = m - 2
      if (m .gt. 2) go to 20
      go to 10
   40 print *, n, k
      end

      integer function gcd(m, n)
      i = m
      j = n
   10 if (j .eq. 0) go to 20
      k = mod(i, j)
      i = j
      j = k
      go to 10
   20 gcd = i
      end
