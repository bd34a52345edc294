! The program of overlaps.ir. gfortran's build of it gives overlaps.out.
program overlaps
  real(8), target :: x(12, 12), y(12, 12)
  do j = 1, 12
    do i = 1, 12
      x(i, j) = mod(7*i + 3*j, 11)
      y(i, j) = i - j
    end do
  end do
  call sweep(x, y)
  call sweep(y(2:10, 3:11), x(4:12, 1:9))
  call sweep(x(1:11:2, 1:6), y(12:7:-1, 1:6))
  call sweep(x(2:11, 1:10), x(1:10, 1:10))
  call sweep(y(1:0, 1:0), x)
  do j = 1, 12
    print *, int(x(:, j) + 3*y(:, j))
  end do
contains
  subroutine sweep(a, b)
    real(8), target :: a(:, :), b(:, :)
    integer i, j, count
    count = 0
    do j = 1, size(a, 2)
      do i = 1, size(a, 1)
        a(i, j) = a(i, j) + b(i, j)
        count = count + 1
      end do
    end do
    print *, count, j
  end subroutine
end program
