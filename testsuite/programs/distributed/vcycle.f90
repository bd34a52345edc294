! Multigrid for Poisson's equation. The levels are an array of a type with allocatable components,
! walked by a recursive routine; the coarsest have fewer columns than there may be PEs.
! expect: shared
module multigrid
  implicit none
  type level
    integer :: n
    double precision :: h2
    double precision, allocatable :: u(:,:), f(:,:), r(:,:)
    !$oxy SINGLECOPY u(*, SPLIT RING), f(*, SPLIT RING), r(*, SPLIT RING)
  end type level
  type(level), allocatable :: grids(:)
contains
  subroutine build(finest, depth)
    integer, intent(in) :: finest, depth
    integer :: l, n
    allocate (grids(depth))
    n = finest
    do l = 1, depth
      grids(l)%n = n
      grids(l)%h2 = 1d0/(n + 1)**2
      allocate (grids(l)%u(0:n+1,0:n+1), grids(l)%f(n,n), grids(l)%r(n,n))
      grids(l)%u = 0
      n = n/2
    end do
  end subroutine build

  subroutine residual(g)
    type(level), intent(inout) :: g
    integer :: i, j
    !$oxy LOOP SPLIT RING
    do j = 1, g%n
      do i = 1, g%n
        g%r(i,j) = g%f(i,j) - (4*g%u(i,j) - g%u(i-1,j) - g%u(i+1,j) - g%u(i,j-1) - g%u(i,j+1))/g%h2
      end do
    end do
  end subroutine residual

  subroutine smooth(g, sweeps)
    type(level), intent(inout) :: g
    integer, intent(in) :: sweeps
    integer :: s
    do s = 1, sweeps
      call residual(g)
      g%u(1:g%n,1:g%n) = g%u(1:g%n,1:g%n) + 0.2d0*g%h2*g%r
    end do
  end subroutine smooth

  recursive subroutine cycle_from(l)
    integer, intent(in) :: l
    integer :: n, m, i, j
    if (l == size(grids)) then
      call smooth(grids(l), 12)
      return
    end if
    n = grids(l)%n
    m = grids(l+1)%n
    call smooth(grids(l), 2)
    call residual(grids(l))
    associate (r => grids(l)%r)
      grids(l+1)%f = r(2:n-1:2,2:n-1:2)/2 + (r(1:n-2:2,2:n-1:2) + r(3:n:2,2:n-1:2) &
                                           + r(2:n-1:2,1:n-2:2) + r(2:n-1:2,3:n:2))/8
    end associate
    grids(l+1)%u = 0
    call cycle_from(l + 1)
    associate (u => grids(l)%u, e => grids(l+1)%u)
      !$oxy LOOP SPLIT RING
      do j = 0, m
        do i = 0, m
          u(2*i,2*j) = u(2*i,2*j) + e(i,j)
          u(2*i+1,2*j) = u(2*i+1,2*j) + (e(i,j) + e(i+1,j))/2
          u(2*i,2*j+1) = u(2*i,2*j+1) + (e(i,j) + e(i,j+1))/2
          u(2*i+1,2*j+1) = u(2*i+1,2*j+1) + (e(i,j) + e(i+1,j) + e(i,j+1) + e(i+1,j+1))/4
        end do
      end do
    end associate
    call smooth(grids(l), 2)
  end subroutine cycle_from
end module multigrid

program vcycle
  use multigrid
  implicit none
  integer, parameter :: n = 95
  integer :: i, j, k

  call build(n, depth=5)
  forall (i = 1:n, j = 1:n) grids(1)%f(i,j) = mod(i*j + 2*i, 23) - 8 + 0.1d0*j
  do k = 1, 4
    call cycle_from(1)
    call residual(grids(1))
    write (*, '(a, i2, 3es16.7)') 'cycle', k, sqrt(sum(grids(1)%r**2))/n, maxval(grids(1)%u), sum(grids(1)%u)
  end do
  write (*, '(i4, es14.5)') (grids(k)%n, maxval(abs(grids(k)%u)), k = 1, size(grids))
  deallocate (grids)
end program vcycle
