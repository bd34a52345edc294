c     The later bit functions, of variables and of constants, in every kind.
      integer*1 b
      integer*2 h
      integer*8 w
      parameter (kp = popcnt(-1) + leadz(1_2) + trailz(0_1))
      parameter (kr = ishftc(123456, -3, 10), ks = ishftc(-7, 5))
      parameter (km = merge_bits(maskl(5), maskr(9), z'0ff000ff'))
      parameter (kd = dshiftl(7, -1, 4) + shiftl(1, 4) + shiftr(-1, 28))
      integer shiftl
      logical*1 no
      parameter (kl = 2)
      data no /.false._1/
      print *, kp, kr, ks, km, kd
      print *, no, kind(.false._1), kind(.true._kl), .true._8.and..true.
      b = -3
      h = -300
      i = -70000
      w = -5000000000_8
      print *, bge(b, h), bgt(h, b), ble(i, w), blt(w, i), bge(b, 253)
      print *, bgt(b, 253), blt(i, z'ffffffff'), bgt(z'80', b)
      print *, bge(z'ffffffffff', z'01')
      do 10 n = 0, 8, 4
         print *, dshiftl(b, 5_1, n), dshiftr(b, 5_1, n), maskl(n, 1),
     &      maskr(n, 1), shiftl(b, n), shiftr(b, n), shifta(b, n)
         print *, dshiftl(h, 77_2, 2*n), dshiftr(h, z'0102', 2*n)
         print *, dshiftl(i, 12345, 4*n), dshiftr(i, 12345, 4*n),
     &      maskl(4*n), maskr(4*n), shiftl(i, 4*n), shiftr(i, 4*n)
         print *, dshiftl(w, 9_8, 8*n), dshiftr(w, 9_8, 8*n),
     &      maskl(8*n, 8), maskr(8*n, kind=8), shiftr(w, 8*n)
   10 continue
      print *, merge_bits(b, 16_1, 15_1), merge_bits(z'ff', w, z'f0f')
      print *, storage_size(b), storage_size(w), storage_size('abc'),
     &   storage_size(1d0), rank(w)
      print *, selected_char_kind('ascii'), selected_char_kind('x')
      print *, is_iostat_end(-1), is_iostat_eor(-1), is_iostat_eor(b+1)
      print *, cmplx(z'3ff8000000000000', 2, 8), cmplx(1, z'40000000')
      print *, dcmplx(z'4000000000000000', z'c000000000000000')
      print *, cmplx(z'3f800000'), dble(z'3ff0000000000000')
      end
