program modern
  implicit none
  integer :: i
  print *, [(i, i = 1, 3)]
end program modern
