c     COMMON, EQUIVALENCE, overlap, a saved value and a dummy procedure.
      program share
      real v(5), x
      integer bits
      character*8 name
      common /state/ v, n
      equivalence (x, bits)
      external next
      x = 1
      n = 4
      call slide(v(1), v(2), n)
      call apply(next, bits)
      name = 'shared'
      print *, name(1:5), x
      end

      subroutine slide(to, from, n)
      real to(n), from(n)
      do 10 i = 1, n
   10 to(i) = from(i)
      end

      subroutine apply(f, k)
      integer f
      k = f(k)
      end

      function next(k)
      save last
      data last /7/
      last = last + 1
      next = k + last
      end
