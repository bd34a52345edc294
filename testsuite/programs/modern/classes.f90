! Type extension, bindings, polymorphic objects, SELECT TYPE and final procedures.
module figures
  implicit none
  type, abstract :: figure
    character(8) :: name = 'none'
  contains
    procedure(measure), deferred :: area
    procedure :: describe
    procedure, pass(self) :: scaled_by
    procedure, private :: grow_real, grow_integer, larger
    generic :: grow => grow_real, grow_integer
    generic :: operator(>) => larger
  end type
  type, extends(figure) :: square
    real :: side = 1
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: frame
    real, allocatable :: holes(:)
  contains
    procedure :: area => frame_area
    final :: drop_frame
  end type
  type box
    class(figure), allocatable :: item
  end type
  type guard
    integer :: id = 0
  contains
    final :: drop_guard
  end type
  abstract interface
    elemental real function measure(self)
      import :: figure
      class(figure), intent(in) :: self
    end function
  end interface
  integer :: frames_dropped = 0
contains
  elemental real function square_area(self)
    class(square), intent(in) :: self
    square_area = self%side**2
  end function
  elemental real function frame_area(self)
    class(frame), intent(in) :: self
    frame_area = self%square%area()
    if (allocated(self%holes)) frame_area = frame_area - sum(self%holes)
  end function
  function describe(self) result(text)
    class(figure), intent(in) :: self
    character(:), allocatable :: text
    text = trim(self%name)//merge(' large', ' small', self%area() > 5)
  end function
  real function scaled_by(factor, self)
    real, intent(in) :: factor
    class(figure), intent(in) :: self
    scaled_by = factor*self%area()
  end function
  logical function larger(a, b)
    class(figure), intent(in) :: a, b
    larger = a%area() > b%area()
  end function
  subroutine grow_real(self, by)
    class(figure), intent(inout) :: self
    real, intent(in) :: by
    select type (self)
    class is (square)
      self%side = self%side + by
    end select
  end subroutine
  subroutine grow_integer(self, by)
    class(figure), intent(inout) :: self
    integer, intent(in) :: by
    call self%grow(10.*by)
  end subroutine
  subroutine drop_frame(self)
    type(frame), intent(inout) :: self
    frames_dropped = frames_dropped + 1
  end subroutine
  impure elemental subroutine drop_guard(self)
    type(guard), intent(inout) :: self
    print *, 'drop', self%id
  end subroutine
  function make(n) result(made)
    integer, intent(in) :: n
    class(figure), allocatable :: made
    if (n == 1) allocate (made, source=square('square', 2))
    if (n == 2) allocate (made, source=frame('frame', 3, [1., 2.]))
  end function
  subroutine reset(f)
    class(figure), intent(out) :: f
  end subroutine
  subroutine show(x)
    class(*), intent(in) :: x
    select type (x)
    type is (integer)
      print *, 'integer', x
    type is (character(*))
      print *, 'string ', x, len(x)
    class is (figure)
      print *, 'figure ', x%describe()
    type is (frame)
      print *, 'frame', size(x%holes)
    class default
      print *, 'other', storage_size(x)
    end select
  end subroutine
  subroutine guarded(early)
    logical, intent(in) :: early
    type(guard) :: one, two(2)
    type(guard), allocatable :: three
    one%id = 1
    two%id = 1
    if (early) return
    allocate (three)
    three%id = 3
    deallocate (three)
  end subroutine
end module

program classes
  use figures
  implicit none
  class(figure), allocatable, target :: a, row(:)
  class(figure), pointer :: p
  class(*), allocatable :: anything
  type(box) :: boxes(2), copy
  type(frame) :: plain
  integer :: i

  do i = 1, 2
    allocate (boxes(i)%item, source=make(i))
  end do
  copy = boxes(2)
  call copy%item%grow(1)
  call boxes(1)%item%grow(0.5)
  print *, (boxes(i)%item%area(), i = 1, 2), copy%item%scaled_by(2.), copy%item > boxes(2)%item
  a = boxes(2)%item
  p => a
  print *, p%describe(), same_type_as(p, plain), extends_type_of(p, plain%square), same_type_as(a, boxes(1)%item)
  frames_dropped = 0
  call reset(a)
  print *, a%name, a%area(), frames_dropped

  allocate (row(0:2), source=copy%item)
  select type (row)
  type is (frame)
    row%side = [2, 3, 4]
    row(1)%holes = [0.5]
  end select
  row(2)%name = 'last'
  print *, row%area(), row(2:0:-2)%name, lbound(row)
  deallocate (row)
  call move_alloc(copy%item, a)
  print *, frames_dropped, a%area(), allocated(copy%item)

  anything = 'hello'
  call show(anything)
  anything = 42
  call show(anything)
  call show(2.5d0)
  call show(a)
  call show(square(side=3))
  call guarded(.true.)
  call guarded(.false.)
end program
