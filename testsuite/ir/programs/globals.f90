module state
  integer :: steps = 10
  real(8) :: u(40)
  type clock
    integer :: ticks
    real(8) :: time
  end type
  type(clock) :: now
end module

program globals
  use state
  integer :: i
  real(8) :: s
  call start()
  call advance()
  call advance()
  s = 0
  do i = 1, 40
    s = s + u(i)
  end do
  print *, steps, now%ticks, now%time, s, u(40)
end

subroutine start()
  use state
  do i = 1, 40
    u(i) = i*steps
  end do
end

subroutine advance()
  use state
  steps = steps + 1
  now%ticks = now%ticks + 1
  now%time = now%time + u(33)
  do i = 1, 40
    u(i) = u(i) + steps
  end do
end
