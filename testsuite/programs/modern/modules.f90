! Modules: renames, private names, variables, COMMON and EQUIVALENCE, enumerations and intrinsic modules.
module precision
  use, intrinsic :: iso_fortran_env, only: wp => real64, output_unit
  implicit none
  enum, bind(c)
    enumerator :: red = 2, green, blue = 7
  end enum
end module

module counters
  use precision
  implicit none
  private
  public :: tick, total, table, title, settings, level, bits, twice, wp
  integer, protected :: total = 10
  real(wp) :: table(0:3)
  character(len=8) :: title = 'counted'
  integer :: level, hidden, bits
  real :: single
  real, external :: twice
  common /shared/ level
  equivalence (bits, single)
  namelist /settings/ level, title
  data table /1, 2, 3, 4/
contains
  subroutine tick(by)
    integer, value :: by
    integer :: calls = 0
    calls = calls + 1
    by = by*calls
    hidden = scaled(by)
    total = total + hidden
    single = 1
  end subroutine

  pure integer function scaled(n)
    integer, intent(in) :: n
    scaled = n*green
  end function
end module

real function twice(x)
  common /shared/ level
  twice = 2*x + level
end function

program main
  use counters, sum_so_far => total
  use precision, only: blue, output_unit
  implicit none
  integer :: total, hidden, i
  total = -1
  hidden = 5
  level = 3
  do i = 1, 3
    call tick(hidden)
    table(i) = table(i) + table(i - 1)/3.0_wp
  end do
  write (output_unit, *) total, sum_so_far, hidden, blue, kind(table), title
  print '(4f20.16, z10)', table, bits
  print *, twice(1.5)
  write (*, nml=settings)
end program
