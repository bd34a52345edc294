c     A single precision two-dimensional FFT of an image, and back.
c
c     Input, all optional:  n trips
c     where the image has n by n pixels, n is a power of two, and a trip
c     is a transform and its inverse.
c
c     Each PE holds whole columns and transforms them with an ordinary
c     serial routine. COPY then turns the rows into columns in one
c     all-to-all exchange.
c
c     The image is a disc on a striped ground. The check finds the
c     stripes in the spectrum, and compares the image that comes back.
      program fft2d
      implicit none
      integer nmax, ld
      parameter (nmax = 2048, ld = nmax + 1)
      complex a(ld,nmax), b(ld,nmax)
      common /image/ a, b
c$    SINGLECOPY a(*, SPLIT RING), b(*, SPLIT RING)
      complex ahead(nmax), back(nmax)
      real stripe(0:nmax-1), pixel, mean, peak, err, scale
      integer rev(nmax), n, trips, i, j, it, ipeak, jpeak, ios
      character*81 line
      pixel(i,j) = stripe(mod(3*(i-1) + 5*(j-1), n))
     &   + 0.25*min(1, max(0, n*n/16 - (i-n/2)**2 - (j-n/2)**2))

      n = 512
      trips = 100
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n, trips
      if (ios .ne. 0 .or. n .lt. 16 .or. n .gt. nmax .or. trips .lt. 1
     &    .or. mod(nmax, max(n, 1)) .ne. 0) then
         write (*, '(a, i5, a)')
     &      'fft2d: expected a power of two from 16 to', nmax,
     &      ', then at least 1 trip'
         stop 1
      end if
c$    DISTRIBUTE a(1:n,1:n), b(1:n,1:n)

      call tables(n, ahead, back, rev)
      do 10 i = 0, n-1
         stripe(i) = 0.5 + 0.25*cos(8*atan(1.0)*i/n)
   10 continue
c$    LOOP SPLIT RING
      do 30 j = 1, n
         do 20 i = 1, n
            a(i,j) = pixel(i,j)
   20    continue
   30 continue

      scale = 1.0 / (n*n)
      mean = 0
      peak = 0
      ipeak = 0
      jpeak = 0
      do 80 it = 1, trips
         call plane(n, ld, ahead, rev, a, b)
         if (it .eq. 1) then
c           The image is real, so half of its spectrum tells all.
            mean = real(b(1,1))*scale
c$    LOOP SPLIT RING REDUCE(MAXLOC: peak, ipeak, jpeak)
            do 50 j = 2, n
               do 40 i = 2, n/2
                  if (abs(b(i,j)) .gt. peak) then
                     peak = abs(b(i,j))
                     ipeak = i
                     jpeak = j
                  end if
   40          continue
   50       continue
         end if
         call plane(n, ld, back, rev, b, a)
c$    LOOP SPLIT RING
         do 70 j = 1, n
            do 60 i = 1, n
               a(i,j) = a(i,j)*scale
   60       continue
   70    continue
   80 continue

      err = 0
c$    LOOP SPLIT RING REDUCE(MAX: err)
      do 100 j = 1, n
         do 90 i = 1, n
            err = max(err, abs(a(i,j) - pixel(i,j)))
   90    continue
  100 continue

      write (*, '(a, i5, a, i5, a, i6, a)') '2-D FFT:', n, ' x', n,
     &   ' pixels,', trips, ' trips'
      write (*, '(a, f7.3)') 'mean brightness', mean
      write (*, '(a, 2i5)') 'strongest wave ', jpeak - 1, ipeak - 1
      if (err .le. 1e-5*trips .and. jpeak .eq. 4 .and. ipeak .eq. 6)
     &   then
         write (*, '(a)') 'check passed: stripes found, image restored'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: image off by', err
         stop 1
      end if
      end

c     Leaves the transposed transform of a in b, and destroys a.
      subroutine plane(n, ld, w, rev, a, b)
      implicit none
      integer n, ld, rev(n), i, j
      complex w(n), a(ld,n), b(ld,n)
c$    LOOP SPLIT RING
      do 10 j = 1, n
         call fft(n, w, rev, a(1,j))
   10 continue
c$    COPY
      do 30 j = 1, n
         do 20 i = 1, n
            b(i,j) = a(j,i)
   20    continue
   30 continue
c$    LOOP SPLIT RING
      do 40 j = 1, n
         call fft(n, w, rev, b(1,j))
   40 continue
      end

c     The roots of unity in both directions, with those for butterflies
c     of span m from element m on, and the bit-reversed order.
      subroutine tables(n, ahead, back, rev)
      implicit none
      integer n, rev(n), m, k
      complex ahead(n), back(n)
      double precision angle
      rev(1) = 1
      m = 1
   10 do 20 k = 0, m-1
         angle = 4*atan(1d0)*k / m
         back(m+k) = cmplx(real(cos(angle)), real(sin(angle)))
         ahead(m+k) = conjg(back(m+k))
         rev(m+k+1) = rev(k+1) + n/(2*m)
   20 continue
      m = 2*m
      if (m .lt. n) goto 10
      end

c     The radix-2 transform of one vector, in place and unscaled.
      subroutine fft(n, w, rev, x)
      implicit none
      integer n, rev(n), i, k, m
      complex w(n), x(n), t
      do 10 i = 1, n
         k = rev(i)
         if (k .gt. i) then
            t = x(k)
            x(k) = x(i)
            x(i) = t
         end if
   10 continue
      m = 1
   20 do 40 i = 1, n, 2*m
         do 30 k = 0, m-1
            t = w(m+k)*x(i+k+m)
            x(i+k+m) = x(i+k) - t
            x(i+k) = x(i+k) + t
   30    continue
   40 continue
      m = 2*m
      if (m .lt. n) goto 20
      end
