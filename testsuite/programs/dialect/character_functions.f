c     A dummy function that is declared CHARACTER*(*) has the length that
c     its caller declares, which is passed among those of the strings.
c     The output is Flang's, since gfortran 12 does not pass that length.
      character*5 five
      character*9 any
      external five, any
      call show('<', five, '>>')
      call show('<<<', any, '>')
      call relay(any, 'end')
      call fixed(five, 'fixed')
      end
      subroutine show(before, f, after)
      character*(*) before, f, after
      print '(a,2i3)', before // f(1) // after, len(f(2)), len(after)
      end
      subroutine relay(f, word)
      character*(*) f, word
      external f
      print '(a)', f(7)
      call show('[', f, word)
      end
      subroutine fixed(f, word)
      character f*5, word*(*)
      print '(2a)', f(3), word
      end
      character*5 function five(n)
      write (five, '(i5.5)') n
      end
      character*(*) function any(n)
      write (any, '(2i2)') n, len(any)
      end
