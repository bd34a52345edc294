c     Molecular dynamics of Lennard-Jones atoms in a periodic box, with
c     neighbour lists and velocity Verlet steps.
c
c     Input, all optional:  cells steps
c     where the atoms start as a crystal of 4*cells**3.
c
c     Each PE moves a block of atoms. It reads their neighbours through
c     the lists, so a symbol handler finds the messages. Its schedule
c     lasts until the lists are made again, every tenth step.
c
c     The check: energy and momentum are conserved.
      program md
      implicit none
      integer cmax, nmax, most
      parameter (cmax = 20, nmax = 4*cmax**3, most = 128)
      double precision x(3,nmax), v(3,nmax), f(3,nmax)
      integer list(most,nmax), count(nmax)
      common /atoms/ x, v, f, list, count
c$    SINGLECOPY x(*, SPLIT RING), v(*, SPLIT RING), f(*, SPLIT RING)
c$    SINGLECOPY list(*, SPLIT RING), count(SPLIT RING)
      double precision dense, dt, cutoff, skin
      parameter (dense = 0.8d0, dt = 4d-3, cutoff = 2.5d0, skin = 0.4d0)
      double precision edge, box, pot, kin, drift, start
      integer cells, steps, n, i, k, it, cell, corner, pair, ios
      character*81 line

      cells = 9
      steps = 200
      read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
      line(81:81) = '/'
      read (line, *, iostat=ios) cells, steps
      if (ios .ne. 0 .or. cells .lt. 4 .or. cells .gt. cmax
     &    .or. steps .lt. 1) then
         write (*, '(a, i3, a)') 'md: expected from 4 to', cmax,
     &      ' cells, then at least 1 step'
         stop 1
      end if
      n = 4*cells**3
c$    DISTRIBUTE x(1:3,1:n), v(1:3,1:n), f(1:3,1:n)
c$    DISTRIBUTE list(1:most,1:n), count(1:n)

c     A face-centred cubic crystal. The atoms of a pair set off in
c     opposite directions, so the whole is at rest.
      edge = (4 / dense)**(1d0/3)
      box = cells*edge
c$    LOOP SPLIT RING
      do 20 i = 1, n
         cell = (i - 1) / 4
         corner = mod(i - 1, 4)
         pair = (i + 1) / 2
         do 10 k = 1, 3
            x(k,i) = edge*(mod(cell, cells) + 0.25d0)
            if (corner .ne. 0 .and. corner .ne. k)
     &         x(k,i) = x(k,i) + edge/2
            cell = cell / cells
            v(k,i) = (mod(pair*pair + 3571*k*pair, 1009) - 504) / 250d0
     &               * (1 - 2*mod(i, 2))
   10    continue
   20 continue
      call lists(n, most, box, cutoff + skin, x, list, count)
      call forces(n, most, box, cutoff, x, list, count, f, pot)
      call motion(n, v, kin, drift)
      start = pot + kin

      do 70 it = 1, steps
c$    LOOP SPLIT RING
         do 40 i = 1, n
            do 30 k = 1, 3
               v(k,i) = v(k,i) + dt/2*f(k,i)
               x(k,i) = x(k,i) + dt*v(k,i)
               if (x(k,i) .lt. 0) x(k,i) = x(k,i) + box
               if (x(k,i) .ge. box) x(k,i) = x(k,i) - box
   30       continue
   40    continue
         if (mod(it, 10) .eq. 0)
     &      call lists(n, most, box, cutoff + skin, x, list, count)
         call forces(n, most, box, cutoff, x, list, count, f, pot)
c$    LOOP SPLIT RING
         do 60 i = 1, n
            do 50 k = 1, 3
               v(k,i) = v(k,i) + dt/2*f(k,i)
   50       continue
   60    continue
   70 continue

      call motion(n, v, kin, drift)
      write (*, '(a, i6, a, i7, a)') 'Molecular dynamics:', n,
     &   ' atoms,', steps, ' steps'
      write (*, '(a, f9.4)') 'energy of an atom', (pot + kin) / n
      write (*, '(a, f9.4)') 'temperature      ', 2*kin / (3*n)
      if (abs(pot + kin - start) .le. 2d-3*n .and. drift .le. 1d-10*n)
     &   then
         write (*, '(a)') 'check passed: energy and momentum are kept'
      else
         write (*, '(a, 1p, 2e10.2)') 'check FAILED: they change by',
     &      pot + kin - start, drift
         stop 1
      end if
      end

c     Lists for each atom all others within reach.
      subroutine lists(n, most, box, reach, x, list, count)
      implicit none
      integer n, most, list(most,n), count(n), i, j, found
      double precision box, reach, x(3,n), dx, dy, dz
c$    BROADCAST x(1:3,1:n)
c$    LOOP SPLIT RING
      do 20 i = 1, n
         found = 0
         do 10 j = 1, n
            dx = abs(x(1,i) - x(1,j))
            dy = abs(x(2,i) - x(2,j))
            dz = abs(x(3,i) - x(3,j))
            if (min(dx, box - dx)**2 + min(dy, box - dy)**2
     &          + min(dz, box - dz)**2 .lt. reach**2 .and. j .ne. i)
     &         then
               found = found + 1
               if (found .gt. most) then
                  write (*, '(a, i6)') 'md: too many neighbours of', i
                  stop 1
               end if
               list(found,i) = j
            end if
   10    continue
         count(i) = found
   20 continue
      end

c     The forces f and the potential energy pot. Both atoms of a pair
c     work out its force, so that each PE writes only its own atoms.
      subroutine forces(n, most, box, cutoff, x, list, count, f, pot)
      implicit none
      integer n, most, list(most,n), count(n), i, j, k
      double precision box, cutoff, x(3,n), f(3,n), pot
      double precision dx, dy, dz, fx, fy, fz, r2, r6, push, shift, d
      double precision image
c     The distance to the nearest periodic image.
      image(d) = d - box*int(2*d/box)
      shift = cutoff**(-12) - cutoff**(-6)
      pot = 0
c$    LOOP SPLIT RING REDUCE(SUM: pot)
      do 20 i = 1, n
         fx = 0
         fy = 0
         fz = 0
         do 10 k = 1, count(i)
            j = list(k,i)
            dx = image(x(1,i) - x(1,j))
            dy = image(x(2,i) - x(2,j))
            dz = image(x(3,i) - x(3,j))
            r2 = dx*dx + dy*dy + dz*dz
            if (r2 .lt. cutoff**2) then
               r2 = 1 / r2
               r6 = r2**3
               push = 24*r2*r6*(2*r6 - 1)
               fx = fx + push*dx
               fy = fy + push*dy
               fz = fz + push*dz
               pot = pot + 2*(r6*(r6 - 1) - shift)
            end if
   10    continue
         f(1,i) = fx
         f(2,i) = fy
         f(3,i) = fz
   20 continue
      end

c     The kinetic energy, and the size of the total momentum.
      subroutine motion(n, v, kin, drift)
      implicit none
      integer n, i
      double precision v(3,n), kin, drift, px, py, pz
      kin = 0
      px = 0
      py = 0
      pz = 0
c$    LOOP SPLIT RING REDUCE(SUM: kin, px, py, pz)
      do 10 i = 1, n
         kin = kin + (v(1,i)**2 + v(2,i)**2 + v(3,i)**2) / 2
         px = px + v(1,i)
         py = py + v(2,i)
         pz = pz + v(3,i)
   10 continue
      drift = sqrt(px**2 + py**2 + pz**2)
      end
