c     Gathers a distributed array of 200,000 bytes into a file on the
c     host, and scatters it from there.
c     Input:  writes reads
      program host
      implicit none
      integer n
      parameter (n = 25000)
      double precision a(n)
c$    SINGLECOPY a(SPLIT RING)
      integer writes, reads, i, k
      read (*, *) writes, reads
      open (10, status='scratch', form='unformatted')
c$    LOOP SPLIT RING
      do 10 i = 1, n
         a(i) = i
   10 continue
      do 20 k = 1, writes
         write (10) a
   20 continue
      rewind (10)
      do 30 k = 1, reads
         read (10) a
   30 continue
      end
