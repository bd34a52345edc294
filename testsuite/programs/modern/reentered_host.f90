! A host that passes on an internal procedure is entered again from it.
! flags: -frecursive
subroutine host(depth, total)
  integer :: depth, total, own(depth)
  own = depth
  call twice(visit)
contains
  subroutine visit()
    if (depth > 1) call again(depth - 1, total)
    total = mod(7*total + sum(own), 10007)
  end subroutine
end subroutine

subroutine again(depth, total)
  integer :: depth, total
  call host(depth, total)
end subroutine

subroutine twice(step)
  external step
  call step()
  call step()
end subroutine

program reentered_host
  integer :: total = 0
  call host(3, total)
  print *, total
end program
