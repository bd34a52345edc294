! Drifters in a pair of ocean gyres: a distributed array of structures, moved by an elemental
! subroutine and by loops, with reductions over components and a histogram.
! expect: shared
module drifter_mod
  implicit none
  integer, parameter :: r8 = selected_real_kind(12)
  real(r8), parameter :: pi = 3.141592653589793_r8
  type drifter
    real(r8) :: pos(2), travelled = 0
    integer :: id, crossings = 0
    logical :: afloat = .true.
  end type drifter
contains
  pure function current(p, t) result(v)
    real(r8), intent(in) :: p(2), t
    real(r8) :: v(2), sway, f
    sway = 0.2_r8*sin(t)
    f = p(1)*(sway*p(1) + 1 - 2*sway)
    v = 0.3_r8*[-sin(pi*f)*cos(pi*p(2)), cos(pi*f)*sin(pi*p(2))*(2*sway*(p(1) - 1) + 1)]
  end function current

  elemental subroutine drift(d, t, dt)
    type(drifter), intent(inout) :: d
    real(r8), intent(in) :: t, dt
    real(r8) :: hop(2)
    if (.not. d%afloat) return
    hop = dt*current(d%pos + dt/2*current(d%pos, t), t + dt/2)
    if ((d%pos(1) - 1)*(d%pos(1) + hop(1) - 1) < 0) d%crossings = d%crossings + 1
    d%pos = d%pos + hop
    d%travelled = d%travelled + norm2(hop)
  end subroutine drift
end module drifter_mod

program drifters
  use drifter_mod
  implicit none
  integer, parameter :: n = 2003
  real(r8), parameter :: dt = 0.1_r8
  type(drifter), allocatable :: fleet(:)
  !$oxy SINGLECOPY fleet(SPLIT RING)
  real(r8) :: stretch
  integer :: census(8), i, step, bin

  allocate (fleet(n))
  !$oxy LOOP SPLIT RING
  do i = 1, n
    fleet(i) = drifter(pos=[0.05_r8 + 1.9_r8*i/n, 0.05_r8 + mod(61*i, 181)/201.0_r8], id=7000 + i)
  end do

  do step = 1, 40
    call drift(fleet, (step - 1)*dt, dt)
    where (fleet%pos(2) < 0.02_r8) fleet%afloat = .false.
    if (mod(step, 10) /= 0) cycle
    stretch = 0
    census = 0
    !$oxy LOOP SPLIT RING REDUCE(SUM: stretch, census)
    do i = 2, n
      stretch = stretch + sum((fleet(i)%pos - fleet(i-1)%pos)**2)
      bin = min(8, 1 + int(4*fleet(i)%pos(1)))
      census(bin) = census(bin) + 1
    end do
    print '(i3, 2i6, 2es16.7, 8i5)', step, count(fleet%afloat), sum(fleet%crossings), &
      sum(fleet%travelled)/n, stretch, census
    if (step == 20) fleet = fleet(n:1:-1)
  end do

  i = maxloc(fleet%travelled, dim=1, mask=fleet%crossings > 0)
  print '(a, i5, 3es16.7, i6, i3, l2)', 'farthest', i, fleet(i)
end program drifters
