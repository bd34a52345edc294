! An intrinsic subroutine that also takes arrays changes only the element or the component that it is given.
type pair
  real :: x = 0, v(2) = 0
  integer :: k = 0
end type
type(pair) :: p(2)
real :: a(3) = 0
integer :: key(8) = 7, m(3) = 0
call random_seed(put=key)
call random_number(a(2))
call random_number(p(2)%x)
call random_number(p(1)%v(2))
call mvbits(7, 0, 2, m(2), 1)
call mvbits(7, 0, 3, p(2)%k, 1)
print *, a, m, p
end
