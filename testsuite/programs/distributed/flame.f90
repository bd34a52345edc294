! A reaction front runs down a channel, and the mesh is lengthened ahead of it and trimmed behind:
! arrays that are allocated again with new bounds, by MOVE_ALLOC and by assignment.
! expect: shared
module channel
  implicit none
  integer, parameter :: dp = kind(1d0), width = 29
  real(dp), allocatable :: burnt(:,:), fuel(:,:), heat(:)
  !$oxy SINGLECOPY burnt(*, SPLIT RING), fuel(*, SPLIT RING), heat(SPLIT RING)
  integer :: first, last
contains
  ! Keeps the columns from keep on, and adds fresh ones up to reach.
  subroutine remesh(keep, reach)
    integer, intent(in) :: keep, reach
    real(dp), allocatable :: longer(:,:)
    !$oxy SINGLECOPY longer(*, SPLIT RING)
    integer :: i, j

    allocate (longer(0:width+1, keep-1:reach+1))
    longer(:, :last) = burnt(:, keep-1:last)
    longer(:, last+1:) = 0
    call move_alloc(longer, burnt)

    deallocate (fuel)
    allocate (fuel(width, keep:reach))
    !$oxy LOOP SPLIT RING
    do j = keep, reach
      do i = 1, width
        fuel(i,j) = 0.3_dp + 0.03_dp*mod(i*i + 7*j, 11)
      end do
    end do
    first = keep
    last = reach
  end subroutine remesh

  subroutine burn()
    real(dp) :: gain(width, first:last)
    !$oxy SINGLECOPY gain(*, SPLIT RING)
    burnt(0,:) = burnt(1,:)
    burnt(width+1,:) = burnt(width,:)
    associate (c => burnt(1:width, first:last))
      gain = fuel*c*(1 - c)
      heat = sum(gain, dim=1)
      gain = gain + 0.2_dp*(burnt(0:width-1, first:last) + burnt(2:, first:last) &
           + burnt(1:width, :last-1) + burnt(1:width, first+1:) - 4*c)
      c = c + gain
    end associate
  end subroutine burn
end module channel

program flame
  use channel
  implicit none
  integer :: step, front

  first = 1
  last = 9
  allocate (burnt(0:width+1, 0:last+1), fuel(0,0))
  burnt = 0
  burnt(:, 0:3) = 1
  call remesh(1, 41)

  do step = 1, 260
    call burn()
    front = first - 1 + maxloc(heat, dim=1)
    if (front > last - 25) then
      call remesh(first + 6, last + (last - first)/3)
      write (*, '(a, i4, a, 2i5, a, i4, es16.7)') 'step', step, '  columns', lbound(fuel, 2), ubound(fuel, 2), &
        '  front', front, sum(heat)
    end if
  end do
  write (*, '(a, i5, i7, 2es16.7)') 'end', size(heat), count(burnt > 0.5_dp), sum(burnt), maxval(heat)
  write (*, '(5es16.7)') burnt(width/2, front-4:front+5)
end program flame
