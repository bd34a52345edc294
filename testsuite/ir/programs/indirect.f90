! The program of indirect.ir. gfortran's build of it gives indirect.out.
module store
  real(8), allocatable :: table(:, :)
contains
  subroutine grow(m, n)
    allocate (table(0:m - 1, n))
    do j = 1, n
      do i = 0, ubound(table, 1)
        table(i, j) = i + 10*j
      end do
    end do
  end subroutine

  subroutine ramp(a)
    real(8) a(:)
    do i = 2, size(a)
      a(i) = a(i) + a(i - 1)
    end do
  end subroutine

  subroutine bump(n, pointed)
    integer, target :: n
    integer, pointer :: pointed
    n = 1
    pointed = pointed + 5
    n = n*2
  end subroutine

  subroutine relay(n)
    optional n
    call choose(n)
  end subroutine

  subroutine choose(n)
    optional n
    integer total
    total = 0
    do i = 1, 100
      if (present(n)) then
        total = total + n
      else
        total = total - 1
      end if
    end do
    print *, total
  end subroutine
end module

program indirect
  use store
  type node
    integer value
    character(3) label
    type(node), pointer :: next
  end type
  type(node), pointer :: first, made
  character(:), allocatable :: text
  integer, pointer :: pointed
  integer, target :: count
  integer status
  real(8) total
  call grow(3, 4)
  allocate (table(1, 1), stat=status)
  print *, status
  call ramp(table(1, 4:1:-1))
  call ramp(table(:, 1))
  total = 0
  do j = 1, 4
    do i = 0, 2
      total = 2*total + table(i, j)
    end do
  end do
  print *, int(total)
  deallocate (table)
  deallocate (table, stat=status)
  print *, status
  call grow(5, 1)
  print *, ubound(table, 1)

  first => null()
  do i = 1, 3
    allocate (made)
    made = node(10*i, char(96 + i), first)
    first => made
  end do
  text = '<>'//first%next%label
  print *, text, text(2:3), first%next%value
  do while (associated(first))
    print *, first%value
    made => first
    first => first%next
    deallocate (made)
  end do

  pointed => count
  count = 0
  do i = 1, 10
    count = count + 1
    pointed = pointed*2
  end do
  print *, count
  call bump(count, pointed)
  print *, count
  call relay()
  call relay(count)
end program
