! Derived types that procedures of the program read and write.
module m
  implicit none
  type point
    integer :: x, y
  contains
    procedure :: put, get
    generic :: write(formatted) => put
    generic :: read(formatted) => get
  end type
  type bag
    real, allocatable :: v(:)
  end type
  interface write(unformatted)
    module procedure store
  end interface
  interface read(unformatted)
    module procedure fetch
  end interface
contains
  subroutine put(p, unit, iotype, v_list, iostat, iomsg)
    class(point), intent(in) :: p
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    if (p%x < 0) then
      iostat = 42
      iomsg = 'negative'
    else if (p%x == 0) then
      write (unit, *, iostat=iostat) p%y, 'list'
    else
      write (unit, '(a, "<", i0, ",", i0, ">")', iostat=iostat) iotype, p%x, p%y
      write (unit, '(*(i2))', iostat=iostat) v_list
    end if
  end subroutine
  subroutine get(p, unit, iotype, v_list, iostat, iomsg)
    class(point), intent(inout) :: p
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    if (iotype == 'DT') read (unit, '(2i2)', iostat=iostat) p%x, p%y
    if (iotype /= 'DT') read (unit, *, iostat=iostat) p%y, p%x
  end subroutine
  subroutine store(b, unit, iostat, iomsg)
    class(bag), intent(in) :: b
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, iostat=iostat) size(b%v)
    write (unit, iostat=iostat) b%v
  end subroutine
  subroutine fetch(b, unit, iostat, iomsg)
    class(bag), intent(inout) :: b
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    integer :: n
    read (unit, iostat=iostat) n
    allocate (b%v(n))
    read (unit, iostat=iostat) b%v
  end subroutine
end module
program defined_io
  use m
  implicit none
  type(point) :: p(2) = [point(1, 2), point(3, 4)]
  type(bag) :: a, b
  character(40) :: line, message
  integer :: n, status, unit
  print *, p(1)
  print *, 5, p, 'end', p(1), 'x'
  print *, point(0, 7), 'a', point(0, 8), 2
  print '(a, dt"tag"(7, 8), "|", dt, i2)', 'at ', p, 9
  write (line, '(dt)') p(2)
  print *, line
  write (line, '(dt)', iostat=status, iomsg=message) point(-1, 0)
  print *, status, message
  line = ' 5 6 7 8 9'
  read (line, '(2dt, i2)') p, n
  print *, p%x, p%y, n
  line = '1, 2 3 4 5'
  read (line, *) n, p
  print *, p%x, p%y, n
  a%v = [1, 2, 3]
  open (newunit=unit, status='scratch', form='unformatted')
  write (unit) a, 6
  rewind (unit)
  read (unit) b, n
  print *, b%v, n
end program
