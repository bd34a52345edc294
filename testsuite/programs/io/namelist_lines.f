c     Where namelist output breaks its lines.
      integer five(5), many(18)
      complex z(7)
      logical l(12)
      character*2 s(7), lines(8)*70, one*200
      namelist /g/ five, many, z, l, s
      namelist /h/ five, s
      data five /1, 2, 3, 4, 5/, s /'a','b','c','d','e','f','g'/
      do 10 i = 1, 18
         many(i) = max(i, 3)
         z(mod(i, 7) + 1) = cmplx(i, -i)
         l(mod(i, 12) + 1) = mod(i, 2) .eq. 0
   10 continue
      write (*, g)
      write (lines, h)
      write (*, '(a)') (trim(lines(i)), i = 1, 6)
      write (one, h)
      write (*, '(a)') trim(one)
      open (6, delim='none')
      write (*, h)
      end
