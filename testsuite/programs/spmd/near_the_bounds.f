c     Loops whose subscripts only seem to pass their bounds, in COMMON:
c     guards, periodic neighbours, butterflies, unrolled steps and lists
c     with empty places. They are still shared out, and fetch little.
c     expect: shared
c     stats: bytes <= 3000
      program near
      parameter (n = 64)
      integer u(n,n), v(n,n), x(n), y(n), list(4,n), s, half
      common /all/ u, v, x, y
c$    SINGLECOPY u(*,SPLIT RING), v(*,SPLIT RING), x(SPLIT RING)
c$    SINGLECOPY y(SPLIT RING)
c$    LOOP SPLIT RING
      do 20 j = 1, n
         x(j) = j
         do 10 i = 1, n
   10    u(i,j) = mod(i*j, 17)
         do 15 k = 1, 4
   15    list(k,j) = mod(k*j, n+1) * mod(k+j, 2)
   20 continue
c$    LOOP SPLIT RING
      do 40 j = 1, n
         do 30 i = 1, n
            im = i - 1
            if (im .lt. 1) im = n
            v(i,j) = u(im,j) + u(1+mod(i,n),j)
            if (j .gt. 1) v(i,j) = v(i,j) + u(i,j-1)
            if (j .ne. n) v(i,j) = v(i,j) + u(i,j+1)
            if (i .eq. 1) go to 30
            v(i,j) = mod(v(i,j) + v(i-1,j), 1009)
   30    continue
   40 continue
c$    LOOP SPLIT RING
      do 70 j = 1, n
         half = 1
         do while (half .lt. n)
            do 60 i = 1, n, 2*half
               do 50 k = 0, half-1
   50          v(i+k,j) = mod(v(i+k,j) + v(i+k+half,j), 1009)
   60       continue
            half = 2*half
         end do
         do 65 i = 1, n, 4
   65    v(i+3,j) = v(i+3,j) + v(i,j)
         do 67 i = 1, n
   67    v(i,j) = mod(v(i,j) + v(i+1-2*mod(i+1,2),j), 1009)
   70 continue
c$    LOOP SPLIT RING
      do 90 j = 1, n
         y(j) = 0
         do 80 k = 1, 4
   80    if (list(k,j) .ne. 0) y(j) = y(j) + x(list(k,j))
   90 continue
      s = 0
c$    LOOP SPLIT RING
      do 110 j = 1, n
         do 100 i = 1, n
  100    s = s + v(i,j)*mod(i+j, 3) + y(j)
  110 continue
      print *, s
      end
