! Each mistake of free form costs one error.
program broken
  integer a b
  real x = 1.0
  real, dimenson(3) :: y
  real, intent(inn) :: z
c     an old comment
  x = 1 2
  do i = 1.5
  x = (1 + [2)
  print *, 'never closed
  123456 continue
  !$oxy LOOP SPLIT &
  do i = 1, 2
  end do
  !$oxy & RING
end &
