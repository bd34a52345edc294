! A component that may be read before it is written keeps its value between calls, at any level.
! flags: -O0
! flags: -O2
module counting
  type tally
    integer :: calls, last, seen(3)
  end type
contains
  subroutine bump(t)
    type(tally) :: t
    t%calls = t%calls + 1
  end subroutine
  integer function direct(k)
    type(tally) :: t
    t%last = k
    t%calls = t%calls + t%last
    direct = t%calls
  end function
  integer function by_call(k)
    type(tally) :: t, u
    t%last = k
    call bump(t)
    u%seen(mod(k, 2) + 1) = u%seen(mod(k, 2) + 1) + 10
    by_call = t%calls + u%seen(2)
  end function
end module
program unset_components
  use counting
  do k = 1, 3
    i = direct(k)
    j = by_call(k)
    print *, i, j
  end do
end program
