! Submodules, and internal procedures that are passed on while they use their host's arguments.
module integrals
  implicit none
  private
  public :: moment, midpoints, calls
  integer :: calls = 0
  integer, parameter :: steps = 4
  abstract interface
    real function integrand(x)
      real, intent(in) :: x
    end function
  end interface
  interface moment
    module function moment_of(power, weights, title) result(total)
      integer, intent(in) :: power
      real, intent(in) :: weights(:)
      character(*), intent(in) :: title
      real :: total
    end function
  end interface
  interface
    real module function midpoints(f)
      procedure(integrand) :: f
    end function
    module subroutine count_call(by)
      integer, value :: by
    end subroutine
  end interface
contains
  module procedure count_call
    calls = calls + by
  end procedure
end module

submodule (integrals) rules
  real :: width = 1./steps
contains
  real module function midpoints(f)
    procedure(integrand) :: f
    integer :: i
    midpoints = width*sum([(f(centre(i)), i = 1, steps)])
  end function
  real function centre(i)
    integer, intent(in) :: i
    centre = (i - 0.5)*width
  end function
end submodule

submodule (integrals:rules) moments
contains
  module procedure moment_of
    real :: scaled(size(weights))
    scaled = 2*weights
    total = midpoints(term) + centre(1)
  contains
    real function term(x)
      real, intent(in) :: x
      call count_call(len(title))
      term = x**power*sum(scaled + weights)
    end function
  end procedure
end submodule

program submodules
  use integrals
  implicit none
  real :: weights(4) = [1, 2, 3, 4]
  print *, moment(2, weights(::2), 'abc'), moment(1, weights, 'a')
  print *, calls
end program
