! Conditions and counts of input and output that few programs ask for.
module pairs
  type pair
    integer :: a, b
  end type
  interface read(formatted)
    module procedure read_pair
  end interface
contains
  subroutine read_pair(p, unit, kind, list, status, message)
    class(pair), intent(inout) :: p
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: kind
    integer, intent(out) :: status
    character(*), intent(inout) :: message
    read (unit, '(i2, i3)', iostat=status) p%a, p%b
  end subroutine
end module

program io_corners
  use pairs
  type label
    character(2) :: text(2) = 'ab'
  end type
  type(label) :: labels(2)
  type(pair) :: p
  character(128) :: line
  real(10) :: x
  real(16) :: q
  namelist /group/ labels

  open (newunit=n, status=temporary())
  read (n, '(dt)', iostat=k, iomsg=line) i
  print *, k, line(:47)
  rewind (n)
  read (n, '(i3)', iostat=k) i
  print *, k
  rewind (n)
  call position
  write (n, '(i4, 3x, a)') 1234, '12345'
  call position
  write (n, '(a)', advance='no') 'ab'
  call position
  rewind (n)
  read (n, '(i4, 3x, dt)', advance='no', size=k) i, p
  print *, k, i, p%a, p%b
  rewind (n)
  read (n, '(a2)') line
  call position
  read (n, '(a)') line
  call position
  close (n)
  open (n, status='scratch', iostat=k)
  print *, k
  wait (77, iostat=k)
  print *, k

  write (line, '(b128)') 2.5_10
  read (line, '(b128)') x
  write (line, '(z32)') -0.1_16
  read (line, '(z32)') q
  print *, x, q

  call assign("labels(1:2)%text(2)='p', 'q'")
  call assign("labels%text(:)='r'")
  call assign("labels(2)%text(1)(2)='s'")
  call assign("labels(2)%text(1)(2:2)='t'")
contains
  character(7) function temporary()
    open (newunit=inner, status='scratch')
    close (inner)
    temporary = 'scratch'
  end function
  subroutine position
    inquire (n, pos=k)
    print *, 'at', k
  end subroutine
  subroutine assign(text)
    character(*) :: text
    line = '&group ' // text // ' /'
    read (line, group, iostat=k)
    print *, k /= 0, labels(1)%text, labels(2)%text
  end subroutine
end program
