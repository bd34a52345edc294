c     --check names the line, the array and the bound.
c     flags: --check
c     flags: -fbounds-check -O0
c     status: 2
c     stderr: subscript_check.f:18: `a` has subscript 5 in dimension 2, above its upper bound 4
c     grids: 1x1 2x2
      integer a(0:3,4)
c$    SINGLECOPY a(*, SPLIT RING)
      call fill(a, 4, 4)
      print *, a(0,4)
      call fill(a, 4, 5)
      end

      subroutine fill(a, n, last)
      integer a(0:3,n)
c$    LOOP SPLIT RING
      do 10 j = 1, last
   10 a(0,j) = j
      end
