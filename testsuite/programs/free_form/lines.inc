integer, parameter :: &
  size_of_it = 7
