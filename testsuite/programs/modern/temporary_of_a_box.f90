! A temporary has the bounds of a box, not those of the array around it.
! flags: -O2
module boxes
contains
  subroutine turn(p)
    real(8), pointer, intent(in) :: p(:, :)
    p = p + 1
    p(ubound(p, 1) - 9:, :) = p(10:1:-1, :)
    p(ubound(p, 1) - 9:, :) = p(10:1:-1, ubound(p, 2):1:-1)
  end subroutine
end module
use boxes
real(8), target :: a(1000000, 9)
a(:10, :) = reshape([(i, i = 1, 90)], [10, 9])
call turn(a(:10, :))
print '(2f10.1)', a(1, 1), a(10, 9)
end
