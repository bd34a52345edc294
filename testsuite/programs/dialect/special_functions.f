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
   10 continue
      x = 45
      z = (1.0, 0.5)
      write (*, '(4f9.5)') cotand(x), cotand(30d0), cotan(z)
      write (*, '(3z9)') besj0(1.3), erfc_scaled(2.7), cotan(0.7)
      end
