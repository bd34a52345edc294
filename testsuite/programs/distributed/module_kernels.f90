! Routines that a LOOP calls reach the module's allocatables by name. One has dummies of explicit shape, one allocates
! scratch space, and one is bound to a type.
! expect: shared
! stats: shared_iterations >= 700
module ocean
  implicit none
  integer :: nz, ncol
  real(8), allocatable :: salt(:,:), depth(:)
  !$oxy SINGLECOPY salt(*, SPLIT RING), depth(SPLIT RING)
  real(8), allocatable :: weight(:)
  type :: law
    real(8) :: slope = 0.5d0, total = 0
  contains
    procedure :: at => linear
  end type law
  type, extends(law) :: bent
  contains
    procedure :: at => squared
  end type bent
contains
  real(8) function linear(self, x)
    class(law), intent(in) :: self
    real(8), intent(in) :: x
    linear = self%slope*x
  end function linear

  real(8) function squared(self, x)
    class(bent), intent(in) :: self
    real(8), intent(in) :: x
    squared = self%slope*x*x
  end function squared

  subroutine stir(j, n, flux)
    integer, intent(in) :: j, n
    real(8), intent(out) :: flux(0:n)
    integer :: k
    flux(0) = 0
    flux(n) = 0
    do k = 1, n - 1
      flux(k) = weight(k)*(salt(k+1,j) - salt(k,j))/depth(j)
    end do
    do k = 1, n
      salt(k,j) = salt(k,j) + flux(k) - flux(k-1)
    end do
  end subroutine stir

  subroutine sharpen(j)
    integer, intent(in) :: j
    real(8), allocatable :: mean(:)
    allocate (mean(2:nz-1))
    mean = (salt(:nz-2,j) + salt(3:,j))/2
    salt(2:nz-1,j) = 1.01d0*salt(2:nz-1,j) - 0.01d0*mean
    deallocate (mean)
  end subroutine sharpen

  subroutine weigh(rule)
    class(law), intent(inout) :: rule
    integer :: j
    !$oxy LOOP SPLIT RING
    do j = 1, ncol
      depth(j) = depth(j) + rule%at(salt(1,j))/100
    end do
  end subroutine weigh

  subroutine tally(rule)
    type(law), intent(inout) :: rule
    integer :: j
    !$oxy LOOP SPLIT RING
    do j = 1, ncol
      rule%total = rule%total + salt(nz,j)*depth(j)
    end do
  end subroutine tally
end module ocean

program module_kernels
  use ocean
  implicit none
  real(8), allocatable :: flux(:)
  type(law) :: first
  type(bent) :: second
  integer :: j, k, step

  nz = 9 + command_argument_count()
  ncol = 41
  allocate (salt(nz,ncol), depth(ncol), weight(nz), flux(0:nz))
  weight = [(0.1d0 + 0.01d0*k, k = 1, nz)]
  forall (j = 1:ncol) depth(j) = 1 + mod(j, 4)
  forall (k = 1:nz, j = 1:ncol) salt(k,j) = mod(k*k + 3*j, 7)
  do step = 1, 4
    !$oxy LOOP SPLIT RING
    do j = 1, ncol
      call stir(j, nz, flux)
      call sharpen(j)
    end do
    call weigh(first)
    call weigh(second)
    !$oxy LOOP SPLIT RING
    do j = 1, ncol
      depth(j) = depth(j) + first%at(salt(2,j))/100
    end do
    call tally(first)
  end do
  print '(4es24.16)', sum(salt**2), sum(depth), first%total, flux(3)
end program module_kernels
