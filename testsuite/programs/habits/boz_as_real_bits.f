c     BOZ arguments of REAL, DBLE and CMPLX are bit patterns, not counts.
      program bozbit
      real one, tiny4
      double precision three, eps
      complex z
      integer*8 big
      parameter (one = real(z'3f800000'))
      three = dble(z'4008000000000000')
      eps = real(z'3cb0000000000000', 8)
      tiny4 = real(b'101')
      z = cmplx(z'40200000', z'c0800000')
      big = int(z'7fffffff00', 8)
      write (*, '(2f6.2,1p,e14.6)') one, three, eps
      write (*, '(1p,e12.3)') tiny4
      write (*, '(2f6.2)') z
      write (*, '(i14,i5)') big, int(o'777')
      end
