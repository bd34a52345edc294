c     More terms than may wait on a PE, so that they are committed in
c     several rounds. Then an error exit leaves such a loop.
c     expect: shared
c     grids: 1x2 2x2
      program many
      parameter (n = 4000, m = 2500)
      double complex z
      real w(n), s, big
      integer last(m)
c$    SINGLECOPY last(SPLIT RING)
      z = 0
c$    LOOP SPLIT RING
      do 10 j = 1, m
      do 10 i = 1, n
   10 z = z + dcmplx(1d0 / (i + j), 0.1d0*i)
c$    LOOP SPLIT RING
      do 15 j = 1, m
         last(j) = j
      do 15 i = 1, n
   15 z = z - dcmplx(0.1d0*j, 1d0 / (i + j))
      do 20 i = 1, n
   20 w(i) = 0
      s = 0
c$    LOOP SCATTER COLWISE
      do 40 j = 1, 300
         big = 0
c$    LOOP SPLIT ROWWISE
         do 30 i = 1, n
            big = max(big, real(mod(i*j, 1001)))
            w(i) = w(i) + 1.0 / (i + j)
   30    s = s + 0.1*i
         s = s - big
   40 continue
      print *, z, s, w(1), w(n)
c$    LOOP SCATTER RING
      do 60 j = 1, m
         if (j .eq. 1234) then
            print *, 'left at', j
            stop
         end if
         do 50 i = 1, n
   50    s = s + 1.0 / (i + j)
   60 continue
      print *, s
      end
