! Procedures that do not agree with what they stand for.
module shapes
  implicit none
  type figure
  contains
    procedure :: scale
  end type
  type, extends(figure) :: square
  contains
    procedure :: scale => scale_square
  end type
  type line
  contains
    procedure :: draw
  end type
  interface grow
    module procedure by_one, by_two
  end interface
contains
  subroutine scale(self, by)
    class(figure) :: self
    real :: by
  end subroutine
  subroutine scale_square(self, by)
    class(square) :: self
    real(8) :: by
  end subroutine
  subroutine draw(self)
    type(line) :: self
  end subroutine
  subroutine by_one(x)
    real :: x(:)
  end subroutine
  subroutine by_two(y)
    real :: y(:)
  end subroutine
  subroutine plain(x)
    real :: x(3)
  end subroutine
  subroutine apply(step)
    procedure(by_one) :: step
    procedure(by_one), pointer :: kept
    call apply(plain)
    kept => scale
  end subroutine
end module
module declares_scale
  interface
    module subroutine scale_by(x)
      real :: x
    end subroutine
  end interface
end module
submodule (declares_scale) defines_scale
contains
  module subroutine scale_by(x)
    integer :: x
  end subroutine
end submodule
