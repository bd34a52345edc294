module own
  use lib
  use iso_c_binding
  implicit none
  type, extends(heavy) :: charged
    type(handle) :: h
  end type
contains
  pure real(wp) function cube(x)
    real(wp), intent(in) :: x
    cube = x**3
  end function
  subroutine visitor(a, s)
    real, intent(inout) :: a(:)
    character(*), intent(in) :: s
    print *, a, s
    a(2) = 100
  end subroutine
  subroutine pass_on(a, tail)
    real(wp), intent(inout) :: a(:)
    character(*), intent(in), optional :: tail
    call scale(a, 2.0_wp)
    print *, show('on', tail)
  end subroutine
end module

program user
  use own
  use lib_base, only: point, c_int, again => third
  use lib_apart, only: either, small
  implicit none
  type(point), target :: p, ps(3)
  type(charged) :: c
  type(bag) :: b, d
  type(small) :: two
  real(wp) :: v(6), m(3, 3)
  real(wp), pointer :: ys(:)
  real, target :: r(5)
  complex :: z(2)
  integer, allocatable :: a(:), one
  character(:), allocatable :: s, names(:)
  character(5) :: list(3)
  integer(c_int) :: n, i
  procedure(curve), pointer :: f

  print *, third, again, tiny_one, table, lbound(table), unit_i, least, motto, words, yes, green, origin
  print *, c%point, c%mass, c%h%uses, secret_of(c%h)
  r = [1, 2, 3, 4, 5]
  print *, show(3), show(width=2, n=4), show(r(::2)), show('a'), show('a', tail='b')
  p = 5.0
  ps = [p, origin, point('abcd')] + point(z=1)
  print *, ps, p .dot. ps(3)

  v = [(i, i = 1, 6)]
  m = 1
  call scale(v(6:1:-2), by=10.0_wp)
  call scale(ps%y, 3.0_wp)
  ys => ps%z
  call scale(ys, 0.5_wp)
  call pass_on(ps%x)
  call pass_on(v(:2), 'ward')
  print *, v, ps, total(v), total(ps%y, m(::2, :)), total(ys), total(v + 1)
  z = (1, 2)
  call outside(z%im)
  call outside(r(2::2))
  print *, z, ramp(2, table), shape(ramp(0, table)), evens(3), middle(r), rank_of(1.0), rank_of(table)

  do i = 1, 2
    call renew(a, s, names, one)
    call fill(b, i + 1)
  end do
  print *, a, lbound(a), s, names, one
  list = ['a   ', 'abcd', 'ab  ']
  call longest(list(:2), n)
  call longest(list(::2)(2:3), i)
  print *, list, n, i
  d = doubled(b)
  b = d
  deallocate (d%items)
  call fill(d, 1)
  print *, b%items, b%name, b%at, associated(b%next), d%shape(3.0_wp)
  f => square
  print *, at_two(cube), at_two(f)
  v(1) = at_two(square, visitor)
  print *, v(1)

  first = 20
  level = level + 1
  call share(2)
  print *, calls, shared, lbound(shared), view, second, label, chosen(3.0_wp), associated(loose)
  deallocate (shared, view)
  write (*, nml=state)
  block
    type(noisy) :: brief
    brief%id = 6
  end block
  call first_word(1.0, n)
  call first_word([7, 8], i)
  two = small(1, 2)
  print *, ended, n, i, turned((1.0_wp, 2.0_wp), -1), either(two%a, two%b)
end program
