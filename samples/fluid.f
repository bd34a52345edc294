c     Transonic flow round a thin airfoil: the small-disturbance
c     equation
c
c        (1 - M**2 - (gamma+1)*M**2*phi_x)*phi_xx + phi_yy = 0
c
c     solved by successive over-relaxation. Where the flow is subsonic
c     the differences in x are centred, and where it is supersonic they
c     look upstream (the switch of Engquist and Osher), so a shock can
c     form.
c
c     Input, all optional:  n mach
c     where the mesh has 4*n by 2*n points and n of them span the chord.
c
c     A point needs the new values below it and upstream, so the PEs
c     work as a pipeline. The switch moves with the solution, but the
c     columns that a PE may need do not: its messages are worked out
c     once.
c
c     The check: the converged flow conserves mass in every cell.
      program fluid
      implicit none
      integer nmax, nxmax, nymax
      parameter (nmax = 250, nxmax = 4*nmax, nymax = 2*nmax)
c     phi(j,i) is the potential at height j and station i. By symmetry
c     only the upper half is kept; row 0 mirrors row 1.
      double precision phi(0:nymax+1,-1:nxmax+1)
      common /flow/ phi
c$    SINGLECOPY phi(*, SPLIT RING)
      double precision rise(nxmax), thick, gamma, tol
      parameter (thick = 0.06d0, gamma = 1.4d0, tol = 1d-7)
      double precision mach, dx, dy, ratio, b, c, sonic, omega, flux, u
      double precision ue, uw, uww, r, diag, relax, worst, top
      double precision x, height
      integer n, nx, ny, i, j, it, sweeps, nsuper, ishock, ios
      character*81 line
c     The mass flux in x is greatest at the speed of sound. Here u is a
c     difference of phi between neighbours.
      flux(u) = (b - c*u)*u
c     The airfoil is a parabolic arc from x = 0 to x = 1.
      height(x) = 2*thick*max(0d0, x*(1 - x))

      n = 64
      mach = 0.88d0
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) n, mach
      if (ios .ne. 0 .or. n .lt. 4 .or. n .gt. nmax
     &    .or. .not. (mach .ge. 0.1d0 .and. mach .le. 0.9d0)) then
         write (*, '(a, i4, a)') 'fluid: expected n from 4 to', nmax,
     &      ', then a Mach number from 0.1 to 0.9'
         stop 1
      end if
      nx = 4*n
      ny = 2*n
c$    DISTRIBUTE phi(0:ny+1,1:nx)

      dx = 1d0 / n
      dy = 2*dx
      ratio = (dx/dy)**2
      b = 1 - mach**2
      c = (gamma + 1)*mach**2 / (2*dx)
      sonic = b / (2*c)
      omega = 2 / (1 + 2d0/n)
      do 10 i = 1, nx
         x = (i - 3*n/2)*dx
         rise(i) = dy*(height(x) - height(x - dx)) / dx
   10 continue
c$    LOOP SPLIT RING
      do 30 i = -1, nx+1
         do 20 j = 0, ny+1
            phi(j,i) = 0
   20    continue
   30 continue

      sweeps = 0
   40 do 80 it = 1, 50
c$    START PARBLOCK
c$    LOOP SPLIT RING
         do 60 i = 1, nx
            do 50 j = 1, ny
               ue = phi(j,i+1) - phi(j,i)
               uw = phi(j,i) - phi(j,i-1)
               uww = phi(j,i-1) - phi(j,i-2)
               r = ratio*(phi(j+1,i) - 2*phi(j,i) + phi(j-1,i))
               if (max(ue, uw, uww) .lt. sonic) then
                  r = r + flux(ue) - flux(uw)
                  diag = 2*(ratio + b - c*(ue + uw))
                  relax = omega
               else
                  r = r + flux(min(ue, sonic)) - flux(min(uw, sonic))
     &                  + flux(max(uw, sonic)) - flux(max(uww, sonic))
                  diag = 2*(ratio + c*max(sonic - ue, 0d0)
     &                            + 2*c*abs(sonic - uw))
                  relax = 1
               end if
               phi(j,i) = phi(j,i) + relax*r/diag
   50       continue
   60    continue
c        The flow follows the surface.
c$    LOOP SPLIT RING
         do 70 i = 1, nx
            phi(0,i) = phi(1,i) - rise(i)
   70    continue
c$    END PARBLOCK
   80 continue
      sweeps = sweeps + 50

c     The largest net flow out of a cell.
      worst = 0
c$    LOOP SPLIT RING REDUCE(MAX: worst)
      do 100 i = 1, nx
         do 90 j = 1, ny
            ue = phi(j,i+1) - phi(j,i)
            uw = phi(j,i) - phi(j,i-1)
            uww = phi(j,i-1) - phi(j,i-2)
            r = flux(min(ue, sonic)) + flux(max(uw, sonic))
     &        - flux(min(uw, sonic)) - flux(max(uww, sonic))
     &        + ratio*(phi(j+1,i) - 2*phi(j,i) + phi(j-1,i))
            worst = max(worst, abs(r)/dx**2)
   90    continue
  100 continue
      if (worst .gt. tol .and. sweeps .lt. 500*n) goto 40

c     The local Mach number along the surface.
      top = 0
      nsuper = 0
      ishock = 0
c$    LOOP SPLIT RING REDUCE(MAX: top, ishock) REDUCE(SUM: nsuper)
      do 110 i = 1, nx
         uw = phi(1,i) - phi(1,i-1)
         top = max(top, mach**2 + 2*c*uw)
         if (uw .gt. sonic) then
            nsuper = nsuper + 1
            ishock = max(ishock, i)
         end if
  110 continue

      write (*, '(a, f6.3, a, i5, a, i4, a)') 'Flow at Mach', mach, ':',
     &   nx, ' x', ny, ' points'
      write (*, '(a, f7.4)') 'highest local Mach number', sqrt(top)
      if (nsuper .gt. 0) then
         write (*, '(a, f6.3, a, f6.3, a)') 'supersonic from',
     &      (ishock - nsuper - 3*n/2 - 0.5d0)*dx, ' to',
     &      (ishock - 3*n/2 - 0.5d0)*dx, ' of the chord'
      else
         write (*, '(a)') 'subsonic everywhere'
      end if
      if (worst .le. tol .and. top .ge. mach**2) then
         write (*, '(a)') 'check passed: every cell conserves mass'
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: imbalance', worst
         stop 1
      end if
      end
