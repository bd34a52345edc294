! Reals and complex values of kinds 10 and 16.
! flags: -O0
! flags: -O3
program wide_reals
  use iso_fortran_env
  use iso_c_binding
  real*10 :: x
  complex*32 :: z
  character :: letter
  common /mixed/ letter, x, z
  data x, z/1.1_10, (2.2q0, -3)/
  print *, real_kinds, real128, c_long_double, selected_real_kind(16), selected_real_kind(19, 400), x, z
  call extended
  call quadruple
end program

subroutine extended
  integer, parameter :: k = 10
  include 'wide_reals.inc'
end subroutine

subroutine quadruple
  integer, parameter :: k = 16
  include 'wide_reals.inc'
end subroutine
