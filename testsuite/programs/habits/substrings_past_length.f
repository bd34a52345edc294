c     grids: 1x1 1x3 2x2
c     Substrings run on past their length, through an array and a block.
      program m
      character*1 line(12), title*2, names(6)*2
      common /t/ title, names
c$    SINGLECOPY line(SPLIT RING)
      title = 'ab'
c$    LOOP SPLIT RING
      do j = 1, 12
        line(j) = char(64+j)
      end do
c$    LOOP SPLIT RING
      do j = 1, 6
        names(j) = char(96+j) // char(48+j)
      end do
      do k = 4, 12, 8
        print *, line(1)(1:k), ' ', title(1:k)
        call show(line(2), k-1)
      end do
      end
      subroutine show(s, k)
      character*1 s
      print *, index(s(1:k), 'J'), s(k:k)
      end
