c     A mixture: a seed passed as an argument, a counter of places, a
c     line of output for each sample kept, and EXIT when there are
c     enough. The seed must be left where the serial loop leaves it.
c     expect: shared
      program abcfit
      implicit none
      integer ntry, nwant
      parameter (ntry = 907, nwant = 37)
      double precision post(2,nwant), beta, gamma, peak, draw
      integer seed, itry, nkept, k

      seed = 4321
      nkept = 0
c$oxy LOOP SCATTER RING
      do itry = 1, ntry
         beta = 0.2d0 + 0.6d0*draw(seed)
         gamma = 0.05d0 + 0.25d0*draw(seed)
         call sir(beta, gamma, peak)
         if (abs(peak - 0.3d0) .lt. 0.02d0) then
            nkept = nkept + 1
            post(1,nkept) = beta
            post(2,nkept) = gamma
            write (*, '(2i5, 3f12.8)') nkept, itry, beta, gamma, peak
            if (nkept .eq. nwant) exit
         end if
      end do

      peak = 0d0
      do k = 1, nkept
         peak = peak + post(1,k)/post(2,k)/nkept
      end do
      write (*, '(3(a, i7))') ' tries', itry, ' kept', nkept,
     &   ' seed', seed
      write (*, '(a, f12.7)') ' mean reproduction number', peak
      end

      double precision function draw(seed)
      implicit none
      integer seed
      seed = mod(1741*seed + 221591, 1048576)
      draw = seed/1048576d0
      end

c     The height of an epidemic.
      subroutine sir(beta, gamma, peak)
      implicit none
      double precision beta, gamma, peak, s, y, new
      integer k
      s = 0.999d0
      y = 0.001d0
      peak = y
      do k = 1, 4000
         new = 0.05d0*beta*s*y
         s = s - new
         y = y + new - 0.05d0*gamma*y
         peak = max(peak, y)
      end do
      end
