! `FORALL` and `WHERE` over pointers, strings, allocatables and defined assignment. Each reads only the old values.
module cells
  implicit none
  type tally
    integer :: total = 0
  end type
  type cell
    character(3) :: name
    integer, pointer :: next => null()
    integer, allocatable :: list(:)
    complex :: z
  end type
  type label
    integer :: n
  contains
    procedure :: show
    generic :: write(formatted) => show
  end type
  type parcel
    type(label) :: tag
    integer :: weight
  end type
  interface assignment(=)
    module procedure add
  end interface
contains
  elemental subroutine add(to, n)
    type(tally), intent(inout) :: to
    integer, intent(in) :: n
    to%total = to%total + n
  end subroutine
  subroutine show(self, unit, iotype, v_list, iostat, iomsg)
    class(label), intent(in) :: self
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(a, i0, a)', iostat=iostat) '<', self%n, '>'
  end subroutine
end module

program masked_objects
  use cells
  implicit none
  type(cell) :: c(3)
  type(tally) :: t(3)
  type(parcel) :: p
  integer, target :: store(3) = [10, 20, 30]
  integer :: i, j, digits = 10
  character(10) :: set = 'Iso_10646'

  c%name = ['one', 'two', 'six']
  forall (i = 1:3) c(i)%name = c(4 - i)%name
  print *, c%name
  forall (i = 1:3) c(i)%next => store(i)
  forall (i = 1:3, c(i)%next > 10) c(i)%next => c(i - 1)%next
  print *, (c(i)%next, i = 1, 3)
  do i = 1, 3
    c(i)%list = [(10*i + j, j = 1, 3)]
    c(i)%z = i
  end do
  forall (i = 1:3)
    forall (j = 1:3) c(i)%list(j) = c(j)%list(i)
    c(i)%next => null()
  end forall
  print *, (c(i)%list, associated(c(i)%next), i = 1, 3)
  forall (i = 1:3) t(i) = 2*i
  where (store > 10) t = store
  print *, t
  p = parcel(label(2), 3)
  print '(dt, i2)', p
  print *, selected_int_kind(digits), selected_real_kind(digits), selected_real_kind(r=1000*digits), selected_char_kind(set)
end program
