! The intrinsic modules for C and for IEEE arithmetic, VALUE arguments, and the parts of complex numbers.
module c_library
  use, intrinsic :: iso_c_binding
  implicit none
  type pair
    integer :: first
    real, allocatable :: rest(:)
  end type
  type(pair), parameter :: pairs(2) = [pair(1, null()), pair(2, null())]
  interface
    subroutine qsort(base, count, width, order) bind(c)
      import
      type(c_ptr), value :: base
      integer(c_size_t), value :: count, width
      type(c_funptr), value :: order
    end subroutine
    type(c_ptr) function memchr(text, letter, count) bind(c)
      import
      type(c_ptr), value :: text
      character(kind=c_char), value :: letter
      integer(c_size_t), value :: count
    end function
  end interface
contains
  integer(c_int) function falling(a, b) bind(c)
    type(c_ptr), value :: a, b
    integer(c_int), pointer :: i, j
    call c_f_pointer(a, i)
    call c_f_pointer(b, j)
    falling = j - i
  end function
  subroutine change(p, n)
    type(pair), value :: p
    integer, value, optional :: n
    p%first = 0
    if (present(n)) n = 2*n
    if (present(n)) print *, p%first, size(p%rest), n
  end subroutine
  subroutine mark(text)
    character(3), value :: text
    text(1:1) = '*'
    print *, text
  end subroutine
  subroutine overflows(raised)
    use, intrinsic :: ieee_arithmetic
    logical, intent(out) :: raised(3)
    real, volatile :: x
    x = huge(x)
    x = x*2
    call ieee_get_flag(ieee_usual, raised)
    call ieee_set_rounding_mode(ieee_down)
  end subroutine
end module

program interoperability
  use c_library
  use, intrinsic :: ieee_arithmetic
  implicit none
  integer(c_int), target :: numbers(6) = [3, 9, 1, 7, 5, 2]
  integer(c_int), pointer :: matrix(:, :)
  character(5), target :: word = 'hello'
  character(2), pointer :: found
  procedure(falling), pointer :: order
  type(ieee_class_type), parameter :: classes(4) = [ieee_quiet_nan, ieee_negative_inf, ieee_negative_zero, ieee_positive_normal]
  type(ieee_round_type) :: mode
  type(pair) :: p, both(2)
  complex, target :: z(3) = [(1, 2), (3, 4), (5, 6)]
  real(8) :: special(4)
  logical :: raised(3)
  integer :: n = 4

  call qsort(c_loc(numbers), size(numbers, kind=c_size_t), c_sizeof(n), c_funloc(falling))
  call c_f_pointer(c_loc(numbers(3)), matrix, [2, 2])
  call c_f_pointer(memchr(c_loc(word), 'l', 5_c_size_t), found)
  call c_f_procpointer(c_funloc(falling), order)
  print *, numbers, matrix(1, :), found, order(c_loc(numbers), c_loc(matrix))
  print *, c_associated(memchr(c_loc(word), 'x', 5_c_size_t)), c_associated(c_loc(matrix), c_loc(numbers(3)))
  print *, transfer(c_null_ptr, 1_c_intptr_t), is_contiguous(matrix), is_contiguous(matrix(1, :))

  p = pair(7, [1., 2.])
  call change(p, n)
  call change(p)
  call mark('abc')
  both = cshift([p, pairs(n/2)], 1)
  print *, p%first, word, n, both%first, size(pack(both, both%first > 2))

  special = ieee_value(1d0, classes)
  print *, special, ieee_value(1., classes), ieee_is_nan(special), ieee_is_finite(special), ieee_is_negative(special)
  print *, ieee_class(special) == classes, ieee_class(tiny(1.)/n) == ieee_positive_denormal, ieee_is_normal(real(special))
  print *, ieee_next_after(1., 2.), ieee_rint(2.5), ieee_rem(7d0, 2d0), ieee_logb(9.), ieee_scalb(3., 2)
  call ieee_set_flag(ieee_all, .false.)
  call ieee_set_flag(ieee_invalid, .true.)
  call overflows(raised)
  print *, raised
  call ieee_get_flag(ieee_usual, raised)
  call ieee_get_rounding_mode(mode)
  print *, raised, mode == ieee_nearest
  call ieee_set_flag(ieee_all, .false.)

  z(2)%im = z(1)%re
  z%re = z(3:1:-1)%im
  print *, z, sum(z%im), z%kind, word%len
end program
