c     flags: -finit-local-zero -finit-integer=7 -finit-character=42
c     Locals start anew at each call, and saved ones only once.
      real z(3)
      call count(2)
      call count(2)
      print *, m, z
      end

      subroutine count(n)
      integer kept, room(n)
      real a(2)
      character*3 word(2)
      logical seen
      save kept
      k = k + 1
      kept = kept + 1
      room(2) = room(2) + 1
      a(1) = a(1) + 1
      print *, k, kept, room, a, word, seen
      word(1) = 'abc'
      seen = .true.
      end
