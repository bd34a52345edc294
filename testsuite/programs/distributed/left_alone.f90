! Loops that make or write addresses run on every PE, since an address holds on one PE only.
! expect: warning at 16
program left_alone
  implicit none
  type row
    real(8), allocatable :: cells(:)
    real(8) :: mass
  end type row
  type(row), allocatable :: rows(:)
  real(8), allocatable :: grid(:,:), list(:)
  !$oxy SINGLECOPY grid(*, SPLIT RING)
  integer :: i, j

  allocate (rows(30), grid(5,30))
  forall (i = 1:5, j = 1:30) grid(i,j) = i + j*j
  !$oxy LOOP SPLIT RING
  do j = 1, 30
    rows(j)%cells = grid(:1 + mod(j, 5),j)
  end do
  !$oxy LOOP SPLIT RING
  do j = 1, 30
    rows(j)%mass = grid(2,j)
  end do
  ! Each value is kept on a list that grows, until all are known.
  forall (j = 1:30) grid(2:4,j) = grid(3,[j, 1, 31 - j])
  list = pack(grid, grid > 400)
  print '(3f12.1)', sum([(sum(rows(j)%cells)*rows(j)%mass, j = 1, 30)]), sum(grid), sum(list)
end program left_alone
