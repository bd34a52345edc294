c     Powers and complex operations wherever an expression may stand: in
c     a loop's test, behind a guard, in a bound, and in loops of each
c     length that are vectorised.
c     flags: -O0
c     flags: -O2
c     flags: -O3
      complex z, w, u(9), v(9), t
      complex*16 d(9), e(9)
      integer*8 long
      integer*2 short
      integer table(4)
      real a(9,2)
      read (*,*) n, m, x, z, w, long
      short = n
      do 10 k = -3, 3
   10 print *, n**k, (-1)**k, short**k, long**k, x**k, x**(long*k), z**k
      print *, n**21, short**11, x**7, x**(-3), z**2, z**(-1), z**5
      print *, z/w, w/z, -z, conjg(z)*w, z .eq. w, z .ne. w, int(z*w)
      print *, dcmplx(z)/dcmplx(w), n*z, abs(z - w)
      k = 1
      do while (k**n .lt. 100 .and. abs(z*w*k) .gt. 0)
      k = k + 1
      end do
      table(1) = 2
      if (m .le. 4 .and. table(min(m, 4))**n .gt. 7) print *, 'guard'
      if (n .gt. 9 .or. (z*w)**n .ne. z) print *, 'either'
      print *, k, merge(x**n, x**2, m .eq. 1), merge(z*w, z/w, m .eq. 2)
      do 20 k = 1, 18
   20 a(mod(k-1, 9) + 1, (k-1)/9 + 1) = k
      call shaped(a, n, m)
      do 50 l = 0, 9
      do 30 k = 1, 9
      u(k) = cmplx(k, -l)
      v(k) = 0
      d(k) = u(k)
   30 e(k) = 1
      t = 0
      do 40 k = 1, l
      t = u(k)*(z/w) - conjg(u(k))
   40 v(k) = -t*t + z
      do 45 j = 2, l
   45 e(j) = d(j)*d(1)**2 + e(j)
   50 print *, k, j, t, v(max(l, 1)), v(9), e(max(l, 1))
      end

      subroutine shaped(a, n, m)
      real a(n**2, 2**m), own(n**m:n**2)
      do 10 k = n, n*n
   10 own(k) = a(k, 2)
      n = 0
      print *, own(3), own(9), a(1, 2)
      end
