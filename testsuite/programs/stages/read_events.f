c     An event loop that reads its own input until end of file, tracks
c     each particle through a magnet, and fills a histogram.
c     expect: shared
      program spectr
      implicit real*8 (a-h,o-z)
      parameter (maxev = 97, nbin = 11)
      dimension nhist(nbin)
      character*40 title
      data nhist /nbin*0/

      read (5,'(a)') title
      read (5,*) bfield
      nlost = 0
      path = 0.0d0
c$oxy LOOP SCATTER RING
      do 20 iev = 1, maxev
         read (5,*,end=30) id, iq, p, x0, slope
         call swim(iq*bfield/p, x0, slope, xout, s)
         if (abs(xout) .ge. 1.1d0) then
            nlost = nlost + 1
            go to 20
         endif
         ib = int((xout + 1.1d0)/0.2d0) + 1
         nhist(ib) = nhist(ib) + 1
         path = path + s*(1 + mod(id,7))
   20 continue
      write (6,*) 'more events than room'
   30 write (6,600) title, iev - 1, id, nlost
      write (6,610) nhist
      write (6,620) path, xout
  600 format (1x,a/' events',i5,'  last number',i7,'  lost',i4)
  610 format (' focal plane',11i4)
  620 format (' weighted path',1pe16.7,'  last position',e16.7)
      end

c     Midpoint steps along z through a bell-shaped field.
      subroutine swim(curv, x0, slope, x, s)
      implicit real*8 (a-h,o-z)
      parameter (nz = 6000, dz = 3.0d0/nz)
      x = x0
      t = slope
      s = 0.0d0
      do 10 k = 1, nz
         z = (k - 0.5d0)*dz - 1.5d0
         g = sqrt(1.0d0 + t*t)
         dt = 0.3d0*curv*exp(-4.0d0*z*z)*g**3*dz
         x = x + (t + 0.5d0*dt)*dz
         t = t + dt
         s = s + g*dz
   10 continue
      end
