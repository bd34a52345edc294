c     Special functions give gfortran's last bit in each precision.
      double precision d
      complex z
      do 10 i = -12, 24
         x = 0.37 * i + 0.011
         if (i .gt. 20) x = 100.0 ** (i - 20)
         d = x
         write (*, '(6z9)') erfc_scaled(x), besj0(x), besj1(x),
     &      besjn(3, x), besy1(abs(x)), cotan(x)
         write (*, '(3z17)') erfc_scaled(d), besyn(2, abs(d)), cotan(d)
         write (*, '(6z9)') sind(40*x), cosd(40*x), tand(40*x),
     &      cotand(40*x), atand(x), sind(15.0*i*i)
         write (*, '(4z17)') sind(40*d), tand(40*d), cosd(15d0*i),
     &      tand(45d0*i)
   10 continue
      x = huge(x) * x
      y = 4
      print *, fraction(x), spacing(x), rrspacing(x), modulo(y, -2.0)
      print *, selected_int_kind(19), selected_real_kind(16),
     &   selected_real_kind(40), selected_real_kind(r=5000)
      write (*, '(2z9,z17)') asind(0.3), atand(7.0), acosd(0.1d0)
      x = 45
      z = (1.0, 0.5)
      write (*, '(4f9.5)') cotand(x), cotand(30d0), cotan(z)
      write (*, '(3z9)') besj0(1.3), erfc_scaled(2.7), cotan(0.7)
      end
