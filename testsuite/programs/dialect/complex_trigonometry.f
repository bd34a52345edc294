c     The trigonometric and hyperbolic functions of complex values.
      complex c
      double complex z
      character*20 text
      text = '(0.5, -1.25)'
      read (text, *) c
      z = c
      print *, tan(c), asin(c), acos(c), atan(c), sinh(c), cosh(c)
      print *, tanh(c), asinh(c), acosh(c), atanh(c)
      print *, tan(z), asin(z), acos(z), atan(z), sinh(z), cosh(z)
      print *, tanh(z), asinh(z), acosh(z), atanh(z)
      print *, tan((1., 1.))
      end
