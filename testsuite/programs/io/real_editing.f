c     Rounding, scale factors, exponent widths and overflow under every real descriptor.
      double precision v(12), zero
      real r(6)
      data v /0d0, 0.5d0, 2.5d0, -0.004d0, 0.125d0, 9.995d0, 99999.5d0,
     &  0.09999d0, -123.456d0, 1d100, 1d-310, 999.9996d0/
      data r /9.995, 0.09995, 0.99995, 999.95, 1e-38, 16777216./
      do 10 i = 1, 12
         write (*, 100) (v(i), j = 1, 7)
         write (*, 110) (v(i), j = 1, 6)
         write (*, 120) (v(i), j = 1, 6)
         if (i .ne. 11) write (*, 130) (v(i), j = 1, 5)
   10 print *, v(i), dcmplx(v(i), -v(i))
      do 20 i = 1, 6
         write (*, '(g10.3,g12.4,g13.5e3,f0.2)') (r(i), j = 1, 4)
   20 print *, r(i), cmplx(r(i), 1.)
      zero = v(1)
      write (*, 140) (1/zero, j = 1, 4), (-1/zero, j = 1, 4)
      write (*, 140) (zero/zero, j = 1, 4), (-zero, j = 1, 4)
      print *, 1/zero, zero/zero, dcmplx(-1/zero, 1d0)
  100 format (f4.0, f5.2, f3.2, f12.3, sp, f9.1, ss, 2p, f9.1, -2pf9.3)
  110 format (e11.4, d11.3, e12.3e3, e9.3e1, 1p, e11.3, -1p, e11.4)
  120 format (g11.4, 1p, g11.3, 0p, es11.3, en13.3, es7.0, 1x, g0)
  130 format (ru, f9.2, rd, f9.2, rz, e10.2, rc, f9.2, rn, dc, f9.2)
  140 format (f2.0, f3.0, f8.1, e12.3, f3.0, f4.0, f8.1, g12.3)
      end
