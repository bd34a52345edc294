c     Fills a distributed array.
      program main
      include 'grid.h'
c$    SINGLECOPY a(SPLIT
c$&      RING)
c$    LOOP SPLIT RING
      do 10 i = 1, n
   10 a(i) = i
      if (a(1) .eq. 1 .and. .true.) call show
      end
