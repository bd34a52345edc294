      module shapes
      type point
         real x, y
      end type
      contains
      subroutine move(p)
      type(point) p
      p%x = 0
      end subroutine
      end module
