c     Messages of n doubles from the first PE of the ring to PE number
c     far, counted from 1, and back again if back is true. On one PE
c     the same copying is done with no message.
c     Input:  trials n far back
      program messag
      implicit none
      integer nmax
      parameter (nmax = 2048)
      double precision a(nmax,64)
c$    SINGLECOPY a(*, SCATTER RING)
      integer trials, n, far, i, k
      logical back
      read (*, *) trials, n, far, back
c$    LOOP SCATTER RING
      do 6 k = 1, 64
         do 5 i = 1, n
            a(i,k) = i
    5    continue
    6 continue
      do 30 k = 1, trials
c$    START ON a(*,1)
         a(1,1) = k
c$    END ON
c$    START ON a(*,far)
         do 10 i = 1, n
            a(i,far) = a(i,1)
   10    continue
c$    END ON
         if (back) then
c$    START ON a(*,1)
            do 20 i = 1, n
               a(i,1) = a(i,far)
   20       continue
c$    END ON
         end if
   30 continue
      print *, a(1,far)
      end
