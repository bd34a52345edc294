! flags: --check
! status: 2
! stderr: the shapes of the arrays do not conform
program shapes_checked
  integer :: a(6), n
  n = 3
  a = 1
  call count_them(a(2*n + 1:), 0)
  a(:n) = a(n + 1:) + 1
  print *, a
  a(:n) = a(n:)
end

subroutine count_them(a, n)
  integer :: n, a(n)
  print *, size(a)
end
