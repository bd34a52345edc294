c     Intrinsics from after 1977, and a whole array as the argument of
c     a conversion.
      program later
      parameter n = 3, half = 0.5
      parameter (iword = transfer('abcd', 1), k = index('abc', 'c'))
      double precision d, v(0:n), w(2,2)
      complex c(2)
      character word*4
      data v /1d0, 5d0, -2d0, 4d0/, w /1, 2, 3, 4/, c /(1,2), (3,-1)/
      call set(x, d)
      print *, n, half, k, poppar(7), sizeof(w), sizeof(word)
      print *, exponent(x), fraction(d), scale(x, 2), set_exponent(x, 5)
      print *, spacing(x), spacing(0*d), rrspacing(x), nearest(x, -1.)
      word = transfer(iword, word)
      print *, word, transfer(x, 1), transfer(word, n) .eq. iword
      print *, dot_product(v(0:3:2), w(2,:)), dot_product(c, c)
      do 10 i = -90, 390, 60
         y = i
   10 print '(i4, 2f10.6)', i, sind(y), cosd(d*i/d)
      print '(4f11.5)', tand(30*x), asind(x/3), atan2d(d, d), cotan(x)
      call show(sngl(v), 4)
      call show(real(c), 2)
      end

      subroutine set(x, d)
      double precision d
      x = 1.5
      d = 12
      end

      subroutine show(a, n)
      real a(n)
      print *, a
      end
