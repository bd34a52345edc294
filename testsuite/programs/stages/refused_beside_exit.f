c     The work of the loop in SWEEP cannot be shared out, and another
c     loop has an error exit. Each iteration must still run only once.
      program once
      integer a(8), seen(30)
c$    LOOP SPLIT RING
      do 10 i = 1, 8
         if (i .gt. 8 + iand(i, 0)*i) stop 3
   10 a(i) = i
      call sweep(seen, least, nhits)
      print *, a, seen, least, nhits
      end

      subroutine sweep(seen, least, nhits)
      integer seen(30)
      least = 300
      nhits = 0
c$    LOOP SPLIT RING
      do 30 i = 1, 30
         k = mod(5 + 37*i + i*i, 1009)
         do 10 j = 1, 2 + mod(k, 3)
   10    k = mod(k*k + j, 1009)
         seen(i) = least
         if (k .le. least) least = k
         k = mod(k + least, 1009)
         do 20 j = 1, 2 + mod(k, 3)
   20    k = mod(k*k + j, 1009)
         if (mod(k, 5) .ne. 0) nhits = nhits + 1
         if (nhits .ge. 31) return
   30 continue
      end
