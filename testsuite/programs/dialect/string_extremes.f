c     MAX and MIN of strings.
      character*4 last
      parameter (last = max('ab', 'b', 'abc'))
      character*2 a
      character*5 b
      a = 'pq'
      b = 'apple'
      print *, '[', last, '][', min('b', 'abc'), max('b', 'abc'), ']'
      print *, '[', max(a, b), '][', min(a, b, 'z'), ']'
      a = min(b(2:3), a)
      print *, a
      call either(a, b(1:4))
      end

      subroutine either(s, t)
      character*(*) s, t
      print *, '[', max(s, t), '][', min(s, t // 'x'), ']'
      end
