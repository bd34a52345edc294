! A host that passes on an internal procedure is entered again, and each run keeps its own variables.
! flags: -frecursive
subroutine host(depth, total, outer)
  integer :: depth, total, own(depth)
  external outer
  own = depth
  call twice(visit)
contains
  subroutine visit()
    if (depth > 1) call again(depth - 1, total, report)
    call outer()
  end subroutine
  subroutine report()
    total = mod(7*total + sum(own), 10007)
  end subroutine
end subroutine

subroutine again(depth, total, outer)
  integer :: depth, total
  external outer
  call host(depth, total, outer)
end subroutine

subroutine twice(step)
  external step
  call step()
  call step()
end subroutine

subroutine nothing
end subroutine

module chains
  abstract interface
    integer function link()
    end function
  end interface
contains
  ! Each link calls the one before, so all are alive at once.
  recursive integer function chain(k, name, list, before) result(total)
    integer, value :: k
    character(*) :: name
    integer :: list(:)
    procedure(link), optional :: before
    procedure(link), pointer :: earlier
    earlier => null()
    if (present(before)) earlier => before
    total = 0
    if (k == 0) total = own()
    if (k > 0) total = chain(k - 1, name(1:1 + mod(k, 2)) // 'ab', list(size(list):1:-1), own)
  contains
    recursive integer function own()
      own = k + len(name) + list(1)
      if (associated(earlier)) own = mod(own + 3*earlier(), 10007)
    end function
  end function
end module

program reentered_host
  use chains
  integer :: total = 0
  external nothing
  call host(3, total, nothing)
  print *, total, chain(3000, 'xy', [1, 2, 3])
end program
