! Characters by their codes.
! flags: -fbackslash
module signs
  character(*, 4), parameter :: greek = 4_'a\xe9\u03b1''\U0001F600\\u'
end module
program escapes
  use signs
  character(2, 4) :: pair
  data pair /4_'\u0416\x41'/
  print '(*(i0, 1x))', (ichar(greek(i:i)), i = 1, len(greek)), ichar(pair(1:1)), ichar(pair(2:2))
  print '(a, 2i4)', 'x\x41\u0042\\x', ichar('\xFf'), index(greek, 4_'\u03B1')
end program
