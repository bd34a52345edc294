! Maxwell's equations on a staggered grid. The fields have different bounds, are components of a
! derived type, and are reached through CLASS dummies; an extension adds a field and a step.
! expect: shared
module cavity_m
  implicit none
  private
  integer, parameter, public :: rp = kind(1.0d0)

  type, public :: cavity_t
    integer :: nx, ny
    real(rp) :: courant = 0.6_rp
    real(rp), allocatable :: ez(:,:), hx(:,:), hy(:,:)
    !$oxy SINGLECOPY ez(SPLIT ROWWISE, SPLIT COLWISE)
    !$oxy SINGLECOPY hx(SPLIT ROWWISE, SPLIT COLWISE), hy(SPLIT ROWWISE, SPLIT COLWISE)
  contains
    procedure :: init, faraday, ampere, energy
  end type cavity_t

  type, public, extends(cavity_t) :: plasma_t
    real(rp), allocatable :: jz(:,:)
    !$oxy SINGLECOPY jz(SPLIT ROWWISE, SPLIT COLWISE)
  contains
    procedure :: ampere => ampere_with_current
  end type plasma_t
contains
  subroutine init(this, nx, ny)
    class(cavity_t), intent(inout) :: this
    integer, intent(in) :: nx, ny
    integer :: i, j
    this%nx = nx
    this%ny = ny
    allocate (this%ez(0:nx,0:ny), this%hx(1:nx-1,1:ny), this%hy(1:nx,1:ny-1), source=0.0_rp)
    do concurrent (j = 1:ny-1, i = 1:nx-1)
      this%ez(i,j) = exp(-((i - 0.4_rp*nx)**2 + (j - 0.55_rp*ny)**2)/60)
    end do
  end subroutine init

  subroutine faraday(this)
    class(cavity_t), intent(inout) :: this
    associate (nx => this%nx, ny => this%ny, ez => this%ez, c => this%courant)
      this%hx = this%hx - c*(ez(1:nx-1,1:ny) - ez(1:nx-1,0:ny-1))
      this%hy = this%hy + c*(ez(1:nx,1:ny-1) - ez(0:nx-1,1:ny-1))
    end associate
  end subroutine faraday

  subroutine ampere(this)
    class(cavity_t), intent(inout) :: this
    integer :: i, j
    !$oxy LOOP SPLIT COLWISE
    do j = 1, this%ny - 1
      !$oxy LOOP SPLIT ROWWISE
      do i = 1, this%nx - 1
        this%ez(i,j) = this%ez(i,j) + this%courant*(this%hy(i+1,j) - this%hy(i,j) - this%hx(i,j+1) + this%hx(i,j))
      end do
    end do
  end subroutine ampere

  subroutine ampere_with_current(this)
    class(plasma_t), intent(inout) :: this
    associate (e => this%ez(1:this%nx-1,1:this%ny-1))
      if (.not. allocated(this%jz)) allocate (this%jz(this%nx-1,this%ny-1), source=0.0_rp)
      this%jz = 0.97_rp*this%jz + 0.02_rp*e
      call this%cavity_t%ampere()
      e = e - this%jz
    end associate
  end subroutine ampere_with_current

  real(rp) function energy(this)
    class(cavity_t), intent(in) :: this
    energy = (sum(this%ez**2) + sum(this%hx**2) + sum(this%hy**2))/2
  end function energy
end module cavity_m

program yee
  use cavity_m
  implicit none
  type(cavity_t) :: empty
  class(cavity_t), allocatable :: filled

  allocate (plasma_t :: filled)
  call simulate(empty, 61, 70)
  call simulate(filled, 82, 53)
  select type (filled)
  type is (plasma_t)
    print '(a, 2i4, es16.7)', 'strongest current', maxloc(abs(filled%jz)), maxval(abs(filled%jz))
  end select
contains
  subroutine simulate(box, nx, ny)
    class(cavity_t), intent(inout) :: box
    integer, intent(in) :: nx, ny
    integer :: step
    call box%init(nx, ny)
    do step = 1, 90
      call box%faraday()
      call box%ampere()
      if (mod(step, 30) == 0) print '(i4, 3es16.7)', step, box%energy(), box%ez(nx/2,ny/2), box%hx(nx/3,ny/2+1)
    end do
  end subroutine simulate
end program yee
