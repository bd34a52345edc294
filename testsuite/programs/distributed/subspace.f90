! The leading singular values of a matrix by subspace iteration. MATMUL in its three shapes,
! TRANSPOSE, DOT_PRODUCT, and SUM and MAXVAL with DIM, all on distributed arrays.
! expect: shared
program subspace
  use, intrinsic :: iso_fortran_env, only: wp => real64
  implicit none
  integer, parameter :: m = 101, n = 89, k = 4
  real(wp), allocatable :: a(:,:), at(:,:), gram(:,:), q(:,:), z(:,:), left(:), right(:)
  !$oxy SINGLECOPY a(*, SPLIT RING), at(*, SPLIT RING), gram(*, SPLIT RING)
  !$oxy SINGLECOPY q(SPLIT RING, *), z(SPLIT RING, *)
  !$oxy MULTICOPY left(SPLIT RING), right(SPLIT RING)
  real(wp) :: sigma(k)
  integer :: i, j, sweep

  allocate (a(m,n), q(n,k))
  do concurrent (j = 1:n, i = 1:m)
    a(i,j) = 1/(1 + 0.01_wp*(i - j)**2) + 0.002_wp*mod(i*j + 3*i, 17)
  end do
  do concurrent (j = 1:k, i = 1:n)
    q(i,j) = (real(i, wp)/n)**(j - 1)
  end do

  at = transpose(a)
  gram = matmul(at, a)
  print '(a, 2es16.7)', 'sum of squares', sum(a**2), sum(gram*transpose(gram))
  print '(a, 2es16.7)', 'norms 1 and inf', maxval(sum(abs(a), dim=1)), maxval(sum(abs(a), dim=2))

  do sweep = 1, 12
    z = matmul(transpose(gram), q)
    do j = 1, k
      do i = 1, j - 1
        z(:,j) = z(:,j) - dot_product(q(:,i), z(:,j))*q(:,i)
      end do
      sigma(j) = norm2(z(:,j))
      q(:,j) = z(:,j)/sigma(j)
    end do
    if (mod(sweep, 3) == 0) print '(i3, 4es16.7)', sweep, sqrt(sigma)
  end do

  left = matmul(a, q(:,1))/sqrt(sigma(1))
  right = matmul(left, a)
  print '(a, 2i4, 2es16.7)', 'first pair', maxloc(left), maxloc(right, dim=1), &
    dot_product(left, left), dot_product(right, q(:,1))
  a = a - matmul(matmul(a, q), transpose(q))
  print '(a, 2i4, i6, es16.7)', 'what is left', maxloc(abs(a)), count(abs(a) > 0.1_wp), sum(a*a)
  print '(a, 4es16.7)', 'largest entries', maxval(abs(q), dim=1)
end program subspace
