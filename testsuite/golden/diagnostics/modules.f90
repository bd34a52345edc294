module first
  implicit none
  integer, protected :: steps
  integer :: shared
  interface twice
    module procedure twice_real
  end interface
contains
  real function twice_real(x)
    real, intent(in) :: x
    x = 2*x
    twice_real = x
  end function
  subroutine fill(list, count)
    real, intent(out) :: list(3)
    integer, intent(out) :: count
  end subroutine
end module

module second
  integer :: shared
end module

subroutine wrong
  use first
  use second
  real :: list(3)
  steps = 1
  shared = 2
  print *, twice(1d0)
  call fill(1.5, n)
  call fill(list, 3)
  call fill(list, cuont=n)
  call fill(list)
end subroutine

subroutine misspelt
  use first, only: stpes
end subroutine

subroutine missing
  use third
  implicit none
  x = 1
end subroutine
