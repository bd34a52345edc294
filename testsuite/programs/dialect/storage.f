c     COMMON is padded as gfortran pads it, EQUIVALENCE extends it, and
c     DATA fills parts of variables.
      program layout
      integer i, words(8), tail(4), m(2,3), flat(6), r(2), k(0:4)
      double precision d, e
      character c*3, text*8, halves(2)*4
      logical*1 flag
      common /mix/ i, d, c, flag
      common // words, /tie/ j, r
      equivalence (words(7), tail(1)), (m, flat), (text, halves)
      equivalence (r, e), (m(1,2), middle)
      real x(3)/1.0, 2*2.5/, y/4/
      parameter (two = 2, nrep = 2)
      data ((m(i,j), i = 1, 2), j = 1, 3, 2) /nrep*7, -1, +2/
      data middle /99/, text(3:6) /'abcd'/, flat(4) /z'10'/
      data (k(i), i = 4, 0, -2) /3*5/ k(1), k(3) /two, 0/
      i = 1
      d = 2
      c = 'abc'
      flag = .true.
      j = 3
      e = 1
      tail(4) = 44
      call view
      print *, flat, halves(1)(3:), halves(2)(:2), x, y, k
      call count
      call count
      end

      subroutine view
      integer all(4), blank(10), tied(4)
      character*4 rest
      common /mix/ all, rest /tie/ tied
      common blank
      print '(3z9.8, 1x, a3, i4)', all(1), all(3), all(4), rest,
     &   blank(10)
      print '(3z9.8)', tied(1), tied(3), tied(4)
      end

      subroutine count
      integer :: calls = 0
      common /start/ base
      save
      calls = calls + 1
      print *, calls, base
      end

      block data
      common /start/ base
      data base /1.5/
      end
