! Continuations, separators and labels, as free form allows them.
program lines
  implicit none; integer :: i, total; character(len=40) :: s
  include 'lines.inc'
  double precision, parameter :: half = 0.5&
    &d0
  total = 1 + &   ! a comment after the mark
    ! and a line of comment between

          2
  pri&
  &nt *, to&
    &tal, half, size_of_it
  s = 'it''s & ! no &
    ! a comment inside a string
    &comment; "really"'
  print '(a)', s
  s = 'doubled '&
  &' quote'; print '(a)', s
  s = 'no mark &
       here'
  print '(a)', s
  do 10 i = 1, 3; total = total + i; 10 continue
  outer: do i = 1, 9
    if (i == 2) cycle outer; if (i > 3) exit outer
	print 20, i, total
  end do outer
20 format (i3, &
     1x, 'of &
     &', i4, 3h ok)
  call twice(total); ; if (total /= 18) go to 99999
  write (*, *) (total) == 18
  ifs: if (total > 18) then
    print *, 'more'
  else ifs
    print *, 'the same' // "                                                                             " // 'after column 72'
  end if ifs
99999 end program lines
subroutine twice(n); integer, intent(in out) :: n; n = 2*n; end
