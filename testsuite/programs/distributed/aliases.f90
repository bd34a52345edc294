! Pointers and dummies that overlap, have strides, or lead nowhere. Only the run can tell which.
! expect: shared
! stats: shared_iterations >= 1000
module passes
  implicit none
  type particle
    real(8) :: x, v
    integer :: tag
  end type particle
contains
  subroutine accumulate(to, from)
    real(8), pointer, intent(in) :: to(:,:), from(:,:)
    integer :: i, j
    !$oxy LOOP SPLIT RING
    do j = 1, size(to, 2)
      do i = 1, size(to, 1)
        to(i,j) = to(i,j)/2 + from(i,j)
      end do
    end do
  end subroutine accumulate

  subroutine scale(x, by, weights, shift)
    real(8), intent(inout) :: x(:)
    real(8), intent(in) :: by
    real(8), intent(in), optional :: weights(:), shift
    integer :: i
    !$oxy LOOP SPLIT RING
    do i = 1, size(x)
      x(i) = by*x(i) + i
      if (present(weights)) x(i) = x(i)*weights(i)
      if (present(shift)) x(i) = x(i) + shift
    end do
  end subroutine scale

  ! It is given one array twice, as time-stepping codes do.
  subroutine stage(n, old, rate, new, scratch)
    integer, intent(in) :: n
    real(8) :: old(6,n), rate(6,n), new(6,n)
    real(8), intent(in) :: scratch(:)
    integer :: j
    !$oxy LOOP SPLIT RING
    do j = 1, n
      new(:,j) = old(:,j) + scratch(1)*rate(:,j)
    end do
  end subroutine stage

  integer function first_above(x, limit)
    real(8), intent(in) :: x(:), limit
    !$oxy LOOP SPLIT RING
    do first_above = 1, size(x)
      if (sqrt(abs(x(first_above))) + sin(x(first_above)) > limit) return
    end do
    first_above = 0
  end function first_above
end module passes

program aliases
  use passes
  implicit none
  integer, parameter :: n = 40
  real(8), allocatable, target :: a(:,:), b(:,:)
  type(particle), allocatable :: swarm(:)
  !$oxy SINGLECOPY a(*, SPLIT RING), b(*, SPLIT RING), swarm(SPLIT RING)
  real(8), pointer :: p(:,:), q(:,:), gone(:), same(:)
  logical :: is_there
  integer :: i, j

  allocate (a(6,n), b(6,n), swarm(n), gone(n))
  forall (i = 1:6, j = 1:n) a(i,j) = mod(i*j, 11)
  b = 1 - a
  p => a
  q => b
  call accumulate(p, q)
  q => a
  call accumulate(p, q)
  p => a(:,2:)
  q => a(:,:n-1)
  call accumulate(p, q)
  call accumulate(q, p)
  p => a(1::2,::2)
  q => a(6:1:-2,n:1:-2)
  call accumulate(p, q)
  print '(3es24.16)', sum(a), a(3,7), a(6,n)

  call scale(a(2,:), 0.5d0)
  call scale(a(5,n:1:-3), 0.25d0, b(1,::3))
  call scale(b(:,9), 2d0, shift=a(1,1))
  swarm = [(particle(i, -i, i), i = 1, n)]
  call scale(swarm%v, 3d0, swarm%x, 1d0)
  print '(3es24.16, i5)', sum(a), sum(b), sum(swarm%v), sum(swarm%tag)

  call stage(n, a, b, a, [0.5d0])
  call stage(n, a, a, b, [0.25d0])
  print '(2es24.16, 2i4)', sum(a), sum(b), first_above(a(1,:), 4.5d0), first_above(b(:,3), 1d9)

  same => gone
  deallocate (same)
  is_there = n < 0
  !$oxy LOOP SPLIT RING
  do j = 1, n
    b(1,j) = j
    if (is_there) b(1,j) = gone(j)
  end do
  print '(es24.16, 4i4)', sum(b), maxloc(a), minloc(b, mask=b > 20)
end program aliases
