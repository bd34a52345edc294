c     A constant may ask about its own type, and a bound or a length
c     about a dummy that comes later in the list.
      program order
      real eps
      integer most
      parameter (eps = epsilon(eps), most = huge(most))
      character*12 line
      real a(2,3), b(4)
      integer n(2)
      data a /1, 2, 3, 4, 5, 6/, b /4*0/, n /2, 3/
      print *, eps, most
      line = 'abcdefghijkl'
      call cut(line, 'wxyz')
      call cutany(line, 'xyz')
      call column(a, n)
      call alike(a, b, 4)
      end

      subroutine cut(s, model)
      character*4 model
      character*(len(model)) s
      print *, s, len(s)
      end

      subroutine cutany(s, model)
      character*(*) model
      character*(len(model)) s
      print *, s, len(s)
      end

      subroutine column(a, n)
      integer n(2)
      real a(n(1), n(2))
      print *, a(1,3), size(a)
      end

      subroutine alike(a, b, m)
      real b(m)
      real a(size(b))
      print *, a
      end
