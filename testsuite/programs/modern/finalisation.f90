! Final procedures of every rank, and components that have assignments of their own.
module tracked
  implicit none
  type base
    integer :: id = 0
  contains
    final :: end_one, end_row, end_table
  end type
  type, extends(base) :: child
    real(8) :: pad = 0
  contains
    final :: end_each
  end type
  type counted
    integer :: value = 0, writes = 0
  contains
    procedure :: put
    generic :: assignment(=) => put
  end type
  type inner
    type(counted) :: pair(2)
  end type
  type outer
    character(:), allocatable :: name
    type(counted) :: one
    type(inner) :: nest
  end type
contains
  subroutine end_one(x)
    type(base), intent(inout) :: x
    print *, 'one', x%id
  end subroutine
  subroutine end_row(x)
    type(base), intent(inout) :: x(:)
    print *, 'row', x%id
  end subroutine
  subroutine end_table(x)
    type(base), intent(inout) :: x(:, :)
    print *, 'table', shape(x), x(size(x, 1), :)%id
  end subroutine
  impure elemental subroutine end_each(x)
    type(child), intent(inout) :: x
    print *, 'each', x%id
    x%id = -x%id
  end subroutine
  elemental subroutine put(to, from)
    class(counted), intent(inout) :: to
    type(counted), intent(in) :: from
    to%value = from%value
    to%writes = to%writes + 1
  end subroutine
  subroutine reset(x)
    class(base), intent(out) :: x(:)
  end subroutine
end module

program finalisation
  use tracked
  implicit none
  type(base), allocatable :: table(:, :)
  type(base) :: fixed(4)
  class(base), allocatable :: mixed(:)
  type(outer) :: a, b
  type(outer), allocatable :: c
  integer :: i

  allocate (table(2, 3))
  table%id = reshape([(i, i = 1, 6)], [2, 3])
  deallocate (table)
  allocate (child :: mixed(2))
  mixed(1)%id = 7
  mixed(2)%id = 8
  deallocate (mixed)
  fixed%id = [1, 2, 3, 4]
  call reset(fixed(1::2))
  print *, fixed%id
  b%name = 'second'
  b%one%value = 5
  b%nest%pair%value = [6, 7]
  a = b
  a = b
  b%name = 'changed'
  print *, a%name, a%one, a%nest%pair
  c = a
  print *, c%name, c%one%value, c%nest%pair
end program
