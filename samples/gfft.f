c     A double complex FFT of any length: one self-sorting pass for each
c     prime factor, and the factors are found at run time.
c
c     Input, all optional:  n trips
c     where a trip is a transform and its inverse.
c
c     Which elements a pass reads depends on the factors, so the
c     compiler cannot know the messages. A symbol handler finds them in
c     the first trip, and later trips reuse its schedules.
c
c     The signal is a damped wave, whose transform has a closed form.
c     That and the return of the signal check the answer.
      program gfft
      implicit none
      integer nmax
      parameter (nmax = 2000000)
      double complex x(0:nmax-1), y(0:nmax-1), w(0:nmax-1)
      common /signal/ x, y, w
c$    SINGLECOPY x(SPLIT RING), y(SPLIT RING)
      double complex rate, top, ratio
      double precision pi, peak, err
      integer factor(32), nf, n, trips, i, it, ipeak, ios
      character*81 line

      n = 30030
      trips = 120
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n, trips
      if (ios .ne. 0 .or. n .lt. 2 .or. n .gt. nmax .or. trips .lt. 1)
     &   then
         write (*, '(a, i8, a)') 'gfft: expected n from 2 to', nmax,
     &      ', then at least 1 trip'
         stop 1
      end if
c$    DISTRIBUTE x(0:n-1), y(0:n-1)
      call primes(n, factor, nf)

c     Every PE gets a copy of w, the roots of unity.
      pi = 4*atan(1d0)
      rate = dcmplx(-3d0, 2*pi*(n/7 + 0.25d0)) / n
c$    LOOP SPLIT RING
      do 10 i = 0, n-1
         x(i) = exp(rate*i)
         w(i) = dcmplx(cos(2*pi*i/n), -sin(2*pi*i/n))
   10 continue

      top = 1 - exp(rate*n)
      ratio = exp(rate)
      peak = 0
      ipeak = 0
      err = 0
      do 50 it = 1, trips
         call fft(n, factor, nf, w, x, y)
         if (it .eq. 1) then
c$    LOOP SPLIT RING REDUCE(MAX: err) REDUCE(MAXLOC: peak, ipeak)
            do 20 i = 0, n-1
               err = max(err, abs(x(i) - top/(1 - ratio*w(i))) / n)
               if (abs(x(i)) .gt. peak) then
                  peak = abs(x(i))
                  ipeak = i
               end if
   20       continue
         end if
c        The inverse is the transform between two conjugations.
c$    LOOP SPLIT RING
         do 30 i = 0, n-1
            x(i) = dconjg(x(i))
   30    continue
         call fft(n, factor, nf, w, x, y)
c$    LOOP SPLIT RING
         do 40 i = 0, n-1
            x(i) = dconjg(x(i)) / dble(n)
   40    continue
   50 continue
c$    LOOP SPLIT RING REDUCE(MAX: err)
      do 60 i = 0, n-1
         err = max(err, abs(x(i) - exp(rate*i)))
   60 continue

      write (*, '(a, i8, a, i6, a)') 'FFT of length', n, ',', trips,
     &   ' trips'
      write (*, '(a, 21i8)') 'factors', (factor(i), i = 1, nf)
      write (*, '(a, f10.6, a, i8)') 'peak', peak/n, ' at frequency',
     &   ipeak
      if (err .le. 1d-8) then
         write (*, '(a)') 'check passed: spectrum and inverse are right'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: off by', err
         stop 1
      end if
      end

c     The nf prime factors of n.
      subroutine primes(n, factor, nf)
      implicit none
      integer n, factor(*), nf, rest, p
      nf = 0
      rest = n
      p = 2
   10 if (rest .eq. 1) return
      if (p*p .gt. rest) p = rest
      if (mod(rest, p) .eq. 0) then
         nf = nf + 1
         factor(nf) = p
         rest = rest / p
      else
         p = p + 1
      end if
      goto 10
      end

c     Transforms x. The passes go to and fro between x and y.
      subroutine fft(n, factor, nf, w, x, y)
      implicit none
      integer n, nf, factor(nf), done, k, i
      double complex w(0:n-1), x(0:n-1), y(0:n-1)
      done = 1
      do 10 k = 1, nf
         if (mod(k, 2) .eq. 1) then
            call pass(n, done, factor(k), w, x, y)
         else
            call pass(n, done, factor(k), w, y, x)
         end if
         done = done*factor(k)
   10 continue
      if (mod(nf, 2) .eq. 1) then
c$    LOOP SPLIT RING
         do 20 i = 0, n-1
            x(i) = y(i)
   20    continue
      end if
      end

c     x holds interleaved transforms of length done. Joins them p at a
c     time into transforms of length done*p in y, by Horner's rule.
      subroutine pass(n, done, p, w, x, y)
      implicit none
      integer n, done, p, stride, i, k, first, q
      double complex w(0:n-1), x(0:n-1), y(0:n-1), root, t
      stride = n / (done*p)
c$    START PARBLOCK
c$    LOOP SPLIT RING
      do 20 i = 0, n-1
         k = i / stride
         first = i - k*stride + mod(k, done)*p*stride
         root = w(k*stride)
         t = x(first + (p-1)*stride)
         do 10 q = p-2, 0, -1
            t = t*root + x(first + q*stride)
   10    continue
         y(i) = t
   20 continue
c$    END PARBLOCK
      end
