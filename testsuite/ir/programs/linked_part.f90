module state
  type mixed
    integer(1) :: small
    real(8) :: large
    integer(2) :: list(3)
    complex :: z
  end type
  integer :: calls
  type(mixed) :: kept
end module

subroutine fill(given)
  use state
  type(mixed) :: given(2)
  calls = calls + 1
  kept = given(1)
  given(2) = mixed(kept%small + 1, 2*kept%large, [4, 5, 6], (7.0, 8.0))
end
