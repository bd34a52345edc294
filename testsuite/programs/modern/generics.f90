! Explicit interfaces: keywords, generics, operators, assignment, dummy procedures and BIND(C).
module whole
  implicit none
  interface show
    module procedure show, show_many
  end interface
  interface operator(.times.)
    module procedure repeated
  end interface
  interface operator(+)
    module procedure either
  end interface
  interface assignment(=)
    module procedure from_text
  end interface
  interface sqrt
    module procedure whole_root
  end interface
  abstract interface
    pure integer function rule(n)
      integer, intent(in) :: n
    end function
  end interface
contains
  subroutine show(n)
    integer, intent(in) :: n
    print *, 'one', n
  end subroutine
  subroutine show_many(list, n)
    integer, intent(in) :: n, list(n)
    print *, 'many', list
  end subroutine
  function repeated(n, text) result(long)
    integer, intent(in) :: n
    character(*), intent(in) :: text
    character(n*len_trim(text)) :: long
    long = repeat(trim(text), n)
  end function
  logical function either(a, b)
    logical, intent(in) :: a, b
    either = a .or. b
  end function
  subroutine from_text(n, text)
    integer, intent(out) :: n
    character(*), intent(in) :: text
    read (text, *) n
  end subroutine
  pure integer function whole_root(n)
    integer, intent(in) :: n
    whole_root = int(sqrt(real(n)))
  end function
  recursive integer function applied(f, times, to) result(r)
    procedure(rule) :: f
    integer, value :: times, to
    r = to
    if (times > 0) r = applied(f, to=f(to), times=times - 1)
  end function
end module

module fractional
  use iso_c_binding, only: c_double, c_int
  implicit none
  integer(c_int), bind(c, name='Shown') :: shown = 0
  interface show
    subroutine show_real(x)
      real, intent(in) :: x
    end subroutine
  end interface
  interface
    real(c_double) function cube_root(x) bind(c, name='cbrt')
      import :: c_double
      real(c_double), value :: x
    end function
  end interface
end module

subroutine show_real(x)
  use fractional, only: shown
  real, intent(in) :: x
  shown = shown + 1
  print *, 'real', x
end subroutine

module options
  implicit none
contains
  subroutine report(n, scale, label, list)
    integer, intent(in) :: n
    real, intent(in), optional :: scale
    character(*), intent(in), optional :: label
    integer, intent(inout), optional :: list(n)
    if (present(scale)) print *, n*scale
    call relay(label)
    call inner
  contains
    subroutine inner
      if (present(list)) list(n) = -n
    end subroutine
  end subroutine
  subroutine relay(text)
    character(*), intent(in), optional :: text
    if (present(text)) print *, text, len(text)
  end subroutine
end module

program main
  use options
  use whole
  use fractional
  implicit none
  integer :: n, list(3)
  data list /4, 5, 6/
  n = '42'
  call show(n + 1 + n)
  call show(n=2, list=list)
  call show(sqrt(2.25))
  call show(sqrt(n))
  print *, '<'//(3 .times. 'ab  ')//'>', (n > 50) + (n > 40), shown
  call report(1)
  call report(2, label='two', list=list)
  call report(scale=0.5, n=list(2))
  print *, applied(whole_root, 2, 700), nint(cube_root(27d0))
end program
