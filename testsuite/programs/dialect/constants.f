c     Constant expressions are folded in their own precision, and give
c     what the same expressions of variables give.
      program consts
      implicit double precision (d), complex (c), logical (q)
      parameter (n = 2**10/3, third = 1./3, dthird = 1./3)
      parameter (dpi = 4*atan(1d0), ci = (0, 1), cm = ci**2 + 2.5)
      parameter (q = n .gt. 300 .and. .not. third .gt. 1)
      character*(*) word, both
      character cut*2, wide*6
      parameter (word = 'abc', both = word // 'de' // char(70))
      parameter (cut = word, wide = word, m = len(both) + ichar('A'))
      integer, parameter :: dp = kind(1d0), i8 = selected_int_kind(15)
      real(dp), parameter :: eps = epsilon(1.0_dp), tenth = 0.1_dp
      integer(kind=i8) :: big = 3000000000_i8
      real, dimension(3), save :: ones = 1.5
      print *, n, third, dthird, dpi, cm, q, m
      print *, both, '|', cut, '|', wide, '|', both(2:3)
      print *, eps, tenth, big, ones, huge(1), huge(big), tiny(1.0)
      print *, 2**(-1), (-1)**(-3), -2**2, 2**3**2, 7/2*2, -7/2
      print *, 2*-3, 8/-2*2, 2.0**-1*4, 1 - -1
      print *, 1.1**3, 16777217 + 0.0, 0.1 + 0.2d0, 1.e0/3d0
      print *, int(-2.7), nint(-2.5), mod(-7, 2), sign(3, -1), dim(2,5)
      print *, (1.0, 2.0)/(3.0, -4.0), abs((3d0, 4d0)), (1, 2d0)
      print *, digits(1d0), radix(1.0), minexponent(1.0), range(1d0)
      k = 2
      print *, word(k:k), both(k:), 1.eq.1, 1.e0.eq.1.d0, .5.lt.1.
      print *, int(z'7f'), int(o'17'), int(b'101'), ishft(-1, -28)
      end
