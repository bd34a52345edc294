! A byte-order mark, CRLF, a macro, and no last newline.
#define SCALE(x) (3*(x))
program saved
#ifdef __GFORTRAN__
  print *, SCALE(2), & 
#endif
    "café"
end