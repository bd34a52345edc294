! expect: shared
program stencil
  implicit none
  integer, parameter :: n = 24
  real(8) :: u(n,n), v(n,n), top
  integer :: i, j, sweep
  !$oxy SINGLECOPY u(*, SPLIT RING), &  ! both alike
  ! a comment between
  !$oxy & v(*, SPLIT RING)
  !$ top = 1
  !$oxy LOOP SPLIT RING
  do j = 1, n
    do i = 1, n; u(i,j) = mod(i*j, 7); v(i,j) = 0; end do
  end do
  top = 0
  do sweep = 1, 3
    !$omp parallel do
    !$ loop split &
    !$ ring reduce(max: top)
    do j = 2, n - 1
      do i = 2, n - 1
        v(i,j) = (u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1)) / 4
        top = max(top, v(i,j))
      end do
    end do
!$oxy LOOP SPLIT RING
    do j = 2, n - 1
      do i = 2, n - 1
        u(i,j) = v(i,j)
      end do
    end do
  end do
  print *, top, u(5,12), u(12,13)
end program stencil
