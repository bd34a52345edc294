c     The loop's axis has one PE, so each PE multiplies its copies of
c     all of h. They are put back when the check of c fails.
c     grids: 1x2 1x3
      program undone
      integer c(3,3)
      double precision h(0:6)
c$    SINGLECOPY h(SCATTER(2) COLWISE)
      data c /9*1/
      do 30 it = 1, 3
         do 10 i = 0, 6
   10    h(i) = i/3d0
         print *, h
c$    LOOP SCATTER(3) ROWWISE
         do 20 i = 2, 30
            h(mod(i,7)) = h(mod(i,7))*(0.8d0 + i/250d0)
            c(2,3) = 1 + mod(c(2,3), 8)
            c(1,2) = i
   20    continue
         print *, h, c
   30 continue
      end
