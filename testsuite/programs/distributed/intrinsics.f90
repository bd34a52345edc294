! Shifts are halo exchanges. Two sums in serial order send their terms, but a gather would take 288,000 bytes.
! expect: shared
! stats: bytes <= 220000
program intrinsics
  implicit none
  real(8), allocatable :: u(:,:), across(:), along(:), x(:)
  !$oxy SINGLECOPY u(*, SPLIT RING), along(SPLIT RING), x(SPLIT RING)
  integer :: i, j, m, n

  m = 20 + command_argument_count()
  n = 600
  allocate (u(m,n), x(n))
  forall (i = 1:m, j = 1:n) u(i,j) = mod(i*j + 3*j, 23) + 1d0/j
  forall (j = 1:n) x(j) = 1d0/(1 + mod(j, 5))
  do i = 1, 2
    u = u + 0.1d0*(cshift(u, 1, 2) + cshift(u, -1, 2) + eoshift(u, 2, dim=2) + cshift(u, 1) - 4*u)
  end do
  print '(6i5)', maxloc(u), minloc(u, mask=u > 9), maxloc(u, mask=u > 1d9)
  along = sum(u, dim=1)
  across = sum(u, dim=2)
  print '(2es24.16)', maxval(along), across(3)
  across = matmul(u, x)
  print '(es24.16, i7)', across(m), count(u > 11)
end program intrinsics
