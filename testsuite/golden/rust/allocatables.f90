! Allocatables, pointers and sections keep their subscripts, and allocatables are cloned, moved and dropped.
module allocatables
  implicit none
  type node
    integer :: value
    type(node), pointer :: next => null()
  end type
  type field
    real(8), allocatable :: v(:, :)
  end type
  real(8), allocatable :: weights(:)
contains
  subroutine fill(f, n)
    type(field), intent(inout) :: f
    integer, intent(in) :: n
    allocate (f%v(0:n, 2))
    f%v = 1
    f%v(n, 2) = weights(n)
  end subroutine

  real(8) function total(a)
    real(8), intent(in) :: a(:, :)
    real(8), allocatable :: sums(:)
    integer :: j
    allocate (sums(size(a, 2)))
    do j = 1, size(a, 2)
      sums(j) = a(1, j) + a(size(a, 1), j)
    end do
    total = sums(1)*sums(2)
  end function

  type(field) function filled(n)
    integer, intent(in) :: n
    call fill(filled, n)
  end function

  subroutine rotate(a, b, name)
    type(field), intent(inout) :: a, b
    character(:), allocatable :: name
    type(field) :: spare
    spare = a
    a = filled(2)
    call move_alloc(spare%v, b%v)
    name = 'turned'
  end subroutine
end module

program main
  use allocatables
  type(field) :: f, g
  character(:), allocatable :: name
  type(node), pointer :: head
  allocate (weights(3), head)
  weights = 2
  call fill(f, 3)
  call rotate(f, g, name)
  allocate (head%next)
  head%next%value = 7
  if (associated(head%next)) print *, total(f%v), head%next%value
end program
