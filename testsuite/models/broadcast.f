c     Broadcasts of n doubles from the first PE, back to back.
c     Input:  trials n
      program bcast
      implicit none
      integer nmax
      parameter (nmax = 2048)
      double precision a(nmax,64)
c$    SINGLECOPY a(*, SCATTER RING)
      integer trials, n, i, k
      read (*, *) trials, n
c$    LOOP SCATTER RING
      do 20 k = 1, 64
         do 10 i = 1, n
            a(i,k) = i
   10    continue
   20 continue
      do 30 k = 1, trials
c$    START ON a(*,1)
         a(1,1) = k
c$    END ON
c$    BROADCAST a(1:n,1)
   30 continue
      print *, a(1,1)
      end
