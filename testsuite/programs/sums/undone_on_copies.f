c     grids: 1x1 1x2 1x3 2x2
c     On a grid of one row, each PE runs all of the loop, and adds to
c     its copies too. When a subscript passes its bound and the loop
c     starts again, those must be put back as well.
      program undone
      real h(7), b(4,16)
c$oxy SINGLECOPY h(SCATTER RING)
      do i = 1, 7
        h(i) = i/3.0
      end do
      b = 0.5
      x = 0.5
c$oxy LOOP SPLIT ROWWISE
      do i = 1, 15
        do k = 1, 7
          h(k) = h(k)+0.1*i
        end do
        b(int(x*i)/2+2,i) = i
      end do
      print *, h, sum(b)
      end
