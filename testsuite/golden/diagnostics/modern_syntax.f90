! Each broken statement costs one error, and what is around it still nests.
module shapes
  implicit none
  use other
  type, extends :: circle
    real :: radius(
    procedure :: early
  contains
    procedure(area) :: area
    generic :: operator(%) => area
  end type square
  interface
    module procedure a
    subroutine body(x)
      x = 1
    end function
  end interface
  type open
    integer :: i
  enum, bind(c)
    enumerator :: red
  end enum
  print *, 1
contains
  integer :: late
  subroutine work(a) bind(d)
    use m, a
    allocate (a(3), status=i)
    deallocate (1)
    where (a > 0)
      call f(a)
    elsewhere
    elsewhere (a < 0)
    end where
    select type (a%b)
    case (1)
    end select
    do concurrent (i = 1:3) locale(x)
    end do
    associate (b = a)
    end associate
    block
      x = [integer :: 1, ]
      integer :: j
      x = 1
      integer :: k
    end block
  contains
    subroutine inner
    contains
    end subroutine
end module shapes
