! Strings of kind 4, and files in UTF-8.
module words
  implicit none
  integer, parameter :: u = selected_char_kind('ISO_10646')
  character(*, u), parameter :: greeting = char(int(z'4F60'), u)//char(int(z'597D'), u)//u_'!'
  character(3, u), parameter :: table(2) = [character(3, u) :: u_'a', greeting]
  type label
    character(4, u) :: short = u_'ab'
    character(:, u), allocatable :: long
  end type
  interface width
    module procedure narrow_width, wide_width
  end interface
contains
  integer function narrow_width(s)
    character(*), intent(in) :: s
    narrow_width = -len(s)
  end function
  integer function wide_width(s)
    character(*, u), intent(in) :: s
    wide_width = len(s)
  end function
  function doubled(s)
    character(*, u), intent(in) :: s
    character(2*len(s) + 1, u) :: doubled
    doubled = s//s
  end function
end module

program wide_strings
  use words
  use iso_fortran_env
  implicit none
  character(6, u) :: s, list(3), given
  character(20, u) :: line
  character(:, u), allocatable :: grown
  character(8) :: plain
  type(label) :: l
  integer :: i, n
  data given/u_'xy'/

  n = command_argument_count() + 2
  s = greeting
  print *, s, '|', kind(s), len(s), s%len, len_trim(s), storage_size(s), len(table), character_kinds
  open (output_unit, encoding='UTF-8')
  inquire (output_unit, encoding=plain)
  print *, plain, s, table, given, '|', new_line(s) == achar(10, u)
  s(n + 2:) = char(255 + n, u)
  list = [s, adjustr(s), adjustl(s(n + 3:)//s(:4))]
  print '(3(a, "|"), a6, g0)', list, s, trim(s)
  print *, ichar(list(:)(1:1)), index(s, greeting(2:)), scan(s, u_'! ', back=.true.), verify(s, greeting), len_trim(list)
  print *, s(4:4) > u_'z', s(4:4) < s(:1), s == trim(s), list == s, max(s, u_'b', given), min(s(:n), u_'bcd')
  plain = u_'kind 1'
  s = plain
  grown = 'ab'
  grown = grown//repeat(greeting, n)
  print *, plain, s, grown, len(grown), width(grown), width(plain), doubled(grown(n:3)), '|'
  list(2:) = 'q'
  where (list == u_'q') list = greeting(:n)
  l%long = trim(list(3))
  print *, list, l%short, l%long, len(l%long), transfer(l%short, [0])
  l = label(greeting(2:), u_'seven')
  deallocate (grown)
  allocate (character(n, u) :: grown)
  grown(:) = l%long
  select case (grown)
  case (u_'a':u_'r')
    print *, 'early'
  case (u_'se')
    print *, l%short, grown
  end select

  write (line, '(i3, a, f5.1)') n, greeting, 1.5
  read (line, '(i3, a2)') i, s
  print *, line, i, s, ichar(line(4:4))
  open (10, status='scratch', encoding='utf-8')
  write (10, '(a, i2)') greeting, 7
  write (10, *) greeting, ' ', 8
  inquire (10, size=n)
  rewind 10
  read (10, '(a3, i2)') s(:3), i
  print *, s, i
  read (10, '(a)') line
  print *, line
  rewind 10
  read (10, '(a)') plain
  print *, plain
  close (10)
  open (10, status='scratch', form='unformatted')
  write (10) list
  rewind 10
  read (10) i, line(:5)
  print *, i, line(:5)
end program
