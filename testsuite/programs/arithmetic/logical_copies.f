c     The bits of a LOGICAL survive temporaries, arguments, functions and
c     output, and any that are not zero are true.
c     flags: -O0
c     flags: -O3
      program copies
      logical w(3), same, t
      logical*1 c(4), d
      integer iw(3)
      character*4 text
      equivalence (w, iw), (c, text)
      iw(1) = 256
      iw(2) = -2
      text = 'WORD'
      t = w(1)
      w(1) = w(2)
      w(2) = t
      w(3) = same(w(1))
      print *, iw, w
      call put((w(2)), w(3))
      w(1) = merge(w(1), w(2), iw(1) .gt. 0)
      k = w(1)
      print *, iw, k
      if (w(1)) print *, 'true'
      d = c(4)
      print '(5a1)', d, (c(i), i = 4, 1, -1)
      end
      logical function same(l)
      logical l
      same = l
      end
      subroutine put(from, to)
      logical from, to
      to = from
      end
