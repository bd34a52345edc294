! flags: -fcray-pointer
! flags: -fcray-pointer -O0
module heap
  real :: cell(3)
  pointer (top, cell)
end module

program cray_pointers
  use heap
  implicit none
  type pair
    integer :: first, second
  end type
  real :: field(12), window(3, 4), word
  integer :: token(1), i
  character(4) :: letters
  character(8) :: text = 'abcdefgh'
  type(pair) :: couple, couples(2) = [pair(1, 2), pair(3, 4)]
  pointer (at, window), (step, word), (raw, token), (spot, letters), (both, couple)

  field = [(real(i), i = 1, 12)]
  at = loc(field)
  window(2, :) = -window(2, :)
  print *, field(1:6), sum(window, dim=1)
  step = loc(field(2:))
  do i = 1, 3
    word = word + field(2)
    step = step + 4
  end do
  print *, field(1:5)
  raw = malloc(40_8)
  do i = 1, 10
    token(i) = i*i
  end do
  call show(raw, 5)
  call free(raw)
  spot = loc(text) + 2
  letters = 'WXYZ'
  both = loc(couples(1)%second)
  top = loc(field(10))
  print *, text, couple, cell(1:3)
  call rewind_word
  print *, word
contains
  subroutine rewind_word
    step = loc(field(12))
    word = word*2
  end subroutine
end program

subroutine show(address, n)
  integer :: n, table(n, 2)
  pointer (address, table)
  print *, table(:, 2), size(table)
end subroutine
