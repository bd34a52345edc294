! Constants for which an intrinsic or a substring has no value.
! flags: -fbackslash
program constant_arguments
  character(8) :: word
  print *, sqrt(-1.0)
  print *, log(0d0)
  print *, acos(1.5)
  print *, modulo(1, 0)
  print *, ichar('ab')
  print *, ibset(k, 32)
  print *, maskl(33), maskl(33, 8)
  print *, ishftc(k, 6, 4)
  print *, word(9:8), word(1:9)
  print *, '\u03b1'
  print *, '\xg1'
end program
