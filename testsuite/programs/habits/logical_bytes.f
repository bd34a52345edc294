c     Tests that an assignment between LOGICAL variables copies the bits.
c     expect: runs
      program bytes
      logical*1 from(8), to(8)
      character*8 a, b
      logical lw(2)
      integer iw(2)
      equivalence (a, from), (b, to), (lw, iw)
      a = 'PRESSURE'
      call move(from, to, 8)
      print '(8i4)', (ichar(b(i:i)), i = 1, 8)
      iw(1) = 123456
      lw(2) = lw(1)
      print *, iw(2)
      end
      subroutine move(from, to, n)
      logical*1 from(n), to(n)
      do 10 i = 1, n
   10 to(i) = from(i)
      end
