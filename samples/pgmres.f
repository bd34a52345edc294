c     Solves a sparse system by GMRES(10), preconditioned on the right
c     with an incomplete LU factorisation that has no fill, ILU(0).
c
c     Input, all optional:
c        line 1   the name of a Matrix Market file, or a number of
c                 unknowns for an irregular 3-D mesh (15564)
c        line 2   the tolerance on the relative residual (1e-12)
c
c     Every PE keeps the matrix, and the vectors are cut into blocks.
c     They are MULTICOPY: what a PE has fetched stays with it until
c     someone writes it again. The triangular solves are written as
c     plain serial recurrences. The symbol handler sorts their rows into
c     levels that can run together, once, and every iteration reuses the
c     schedule.
c
c     The check works out the residual afresh from the answer.
      program pgmres
      implicit none
      integer nmax, nzmax, m, cycles
      parameter (nmax = 200000, nzmax = 4000000, m = 10, cycles = 1000)
c     Row i is elements ptr(i) to ptr(i+1)-1, in the order of their
c     columns, and mid(i) is its diagonal.
      integer ptr(nmax+1), mid(nmax), col(nzmax), work(nmax)
      double precision val(nzmax), lu(nzmax)
      common /matrix/ val, lu, ptr, mid, col, work
      double precision x(nmax), b(nmax), w(nmax), z(nmax), v(nmax,m+1)
      common /vector/ x, b, w, z, v
c$    MULTICOPY x(SPLIT RING), b(SPLIT RING), w(SPLIT RING)
c$    MULTICOPY z(SPLIT RING), v(SPLIT RING, *)
      double precision h(m+1,m), g(m+1), cs(m), sn(m)
      double precision tol, bnorm, rnorm, t, size
      integer n, i, j, k, last, round, its, ios
      character*1024 name
      character*81 line
      logical number

      read (*, '(a)', iostat=ios) name
      if (ios .ne. 0) name = ' '
      line = ' '
      if (ios .eq. 0) read (*, '(a)', iostat=ios) line(1:80)
      if (ios .ne. 0) line = ' '
c     The slash ends the list, so a missing value keeps its default.
      line(81:81) = '/'
      tol = 1d-12
      read (line, *, iostat=ios) tol
      if (ios .ne. 0 .or. .not. (tol .ge. 1d-14 .and. tol .lt. 1))
     &   call fail('expected a tolerance from 1e-14 to 1 on line 2')
      if (number(name)) then
         n = 15564
         if (name .ne. ' ') read (name, *, iostat=ios) n
         if (ios .ne. 0 .or. n .lt. 8 .or. n .gt. nmax)
     &      call fail('expected from 8 to 200000 unknowns')
         call mesh(n, ptr, col, val)
      else
         call market(name, nmax, nzmax, n, ptr, col, val, work)
      end if
      call ilu(n, ptr, mid, col, val, lu, work)
c$    DISTRIBUTE x(1:n), b(1:n), w(1:n), z(1:n), v(1:n,1:m+1)

c     The right-hand side is that of a known solution.
c$    LOOP SPLIT RING
      do 10 i = 1, n
         z(i) = 1 + mod(i, 7)/7d0
         x(i) = 0
   10 continue
      call matvec(n, ptr, col, val, z, b)
      bnorm = 0
c$    LOOP SPLIT RING REDUCE(SUM: bnorm)
      do 20 i = 1, n
         bnorm = bnorm + b(i)**2
   20 continue
      bnorm = sqrt(bnorm)

      its = 0
      do 170 round = 0, cycles
         call matvec(n, ptr, col, val, x, w)
         rnorm = 0
c$    LOOP SPLIT RING REDUCE(SUM: rnorm)
         do 30 i = 1, n
            w(i) = b(i) - w(i)
            rnorm = rnorm + w(i)**2
   30    continue
         rnorm = sqrt(rnorm)
         if (rnorm .le. tol*bnorm .or. round .eq. cycles) goto 180
         g(1) = rnorm
         size = rnorm

c        Arnoldi's process, with modified Gram-Schmidt.
         do 100 j = 1, m
            its = its + 1
            last = j
            t = 1 / size
c$    LOOP SPLIT RING
            do 40 i = 1, n
               v(i,j) = t*w(i)
               z(i) = v(i,j)
   40       continue
            call solve(n, ptr, mid, col, lu, z)
            call matvec(n, ptr, col, val, z, w)
            do 70 k = 1, j
               t = 0
c$    LOOP SPLIT RING REDUCE(SUM: t)
               do 50 i = 1, n
                  t = t + v(i,k)*w(i)
   50          continue
               h(k,j) = t
c$    LOOP SPLIT RING
               do 60 i = 1, n
                  w(i) = w(i) - t*v(i,k)
   60          continue
   70       continue
            size = 0
c$    LOOP SPLIT RING REDUCE(SUM: size)
            do 80 i = 1, n
               size = size + w(i)**2
   80       continue
            size = sqrt(size)

c           Rotations keep h triangular, and g(j+1) is the residual.
            do 90 k = 1, j-1
               t = cs(k)*h(k,j) + sn(k)*h(k+1,j)
               h(k+1,j) = cs(k)*h(k+1,j) - sn(k)*h(k,j)
               h(k,j) = t
   90       continue
            t = sqrt(h(j,j)**2 + size**2)
            if (t .eq. 0) call fail('the matrix is singular')
            cs(j) = h(j,j) / t
            sn(j) = size / t
            h(j,j) = t
            g(j+1) = -sn(j)*g(j)
            g(j) = cs(j)*g(j)
            if (abs(g(j+1)) .le. tol*bnorm) goto 110
  100    continue

c        The best step within the space that v spans.
  110    do 130 j = last, 1, -1
            g(j) = g(j) / h(j,j)
            do 120 k = 1, j-1
               g(k) = g(k) - h(k,j)*g(j)
  120       continue
  130    continue
c$    LOOP SPLIT RING
         do 150 i = 1, n
            t = 0
            do 140 j = 1, last
               t = t + v(i,j)*g(j)
  140       continue
            z(i) = t
  150    continue
         call solve(n, ptr, mid, col, lu, z)
c$    LOOP SPLIT RING
         do 160 i = 1, n
            x(i) = x(i) + z(i)
  160    continue
  170 continue

  180 write (*, '(a, i7, a, i8, a)') 'GMRES(10) with ILU(0):', n,
     &   ' unknowns,', ptr(n+1) - 1, ' non-zeros'
      write (*, '(a, i6)') 'iterations', its
      if (rnorm .le. tol*bnorm) then
         write (*, '(a, 1p, e8.1)')
     &      'check passed: the relative residual is below', tol
      else
         write (*, '(a, 1p, e10.2)') 'check FAILED: relative residual',
     &      rnorm / bnorm
         stop 1
      end if
      end

c     y = a*x.
      subroutine matvec(n, ptr, col, val, x, y)
      implicit none
      integer n, ptr(n+1), col(*), i, k
      double precision val(*), x(n), y(n), t
c$    LOOP SPLIT RING
      do 20 i = 1, n
         t = 0
         do 10 k = ptr(i), ptr(i+1) - 1
            t = t + val(k)*x(col(k))
   10    continue
         y(i) = t
   20 continue
      end

c     Overwrites z with the solution of l*u*z = z.
      subroutine solve(n, ptr, mid, col, lu, z)
      implicit none
      integer n, ptr(n+1), mid(n), col(*), i, k
      double precision lu(*), z(n), t
c$    START PARBLOCK
c$    LOOP SPLIT RING
      do 20 i = 1, n
         t = z(i)
         do 10 k = ptr(i), mid(i) - 1
            t = t - lu(k)*z(col(k))
   10    continue
         z(i) = t
   20 continue
c$    LOOP SPLIT RING
      do 40 i = n, 1, -1
         t = z(i)
         do 30 k = mid(i) + 1, ptr(i+1) - 1
            t = t - lu(k)*z(col(k))
   30    continue
         z(i) = t*lu(mid(i))
   40 continue
c$    END PARBLOCK
      end

c     Factors the matrix into lu, dropping whatever falls outside its
c     pattern. The diagonal is kept as its reciprocal. While a row is
c     worked on, at(j) is the place of its column j, or 0.
      subroutine ilu(n, ptr, mid, col, val, lu, at)
      implicit none
      integer n, ptr(n+1), mid(n), col(*), at(n), i, j, k, l
      double precision val(*), lu(*)
      do 10 i = 1, n
         at(i) = 0
   10 continue
      do 60 i = 1, n
         do 20 k = ptr(i), ptr(i+1) - 1
            lu(k) = val(k)
            at(col(k)) = k
   20    continue
         mid(i) = at(i)
         if (mid(i) .eq. 0) goto 70
         do 40 k = ptr(i), mid(i) - 1
            j = col(k)
            lu(k) = lu(k)*lu(mid(j))
            do 30 l = mid(j) + 1, ptr(j+1) - 1
               if (at(col(l)) .ne. 0)
     &            lu(at(col(l))) = lu(at(col(l))) - lu(k)*lu(l)
   30       continue
   40    continue
         if (lu(mid(i)) .eq. 0) goto 70
         lu(mid(i)) = 1 / lu(mid(i))
         do 50 k = ptr(i), ptr(i+1) - 1
            at(col(k)) = 0
   50    continue
   60 continue
      return
   70 write (*, '(a, i7)') 'pgmres: ILU(0) meets a zero pivot in row', i
      stop 1
      end

c     Convection and diffusion on the first n points of a cube, numbered
c     plane by plane. A point is joined to its six neighbours, and at
c     random across the diagonals of some faces. The conductivity of a
c     link is random too. Only the first plane is held at a fixed value.
      subroutine mesh(n, ptr, col, val)
      implicit none
      integer n, ptr(n+1), col(*), links
      parameter (links = 13)
      double precision val(*), c, total
      integer dx(links), dy(links), dz(links)
      integer side, i, j, l, ix, iy, iz, nz, centre, luck
      data dx /  0, -1,  0, -1,  0, -1, 0, 1, 0, 1, 0, 1, 0 /
      data dy / -1,  0,  0, -1, -1,  0, 0, 0, 1, 1, 0, 0, 1 /
      data dz / -1, -1, -1,  0,  0,  0, 0, 0, 0, 0, 1, 1, 1 /
      side = 2
   10 if (side**3 .lt. n) then
         side = side + 1
         goto 10
      end if
      nz = 0
      centre = 0
      do 30 i = 1, n
         ix = mod(i-1, side)
         iy = mod((i-1)/side, side)
         iz = (i-1) / side**2
         ptr(i) = nz + 1
         total = 0
         if (iz .eq. 0) total = 1
         do 20 l = 1, links
            j = i + dx(l) + side*(dy(l) + side*dz(l))
            if (min(ix + dx(l), iy + dy(l), j - 1) .lt. 0 .or. j .gt. n
     &          .or. max(ix + dx(l), iy + dy(l)) .ge. side) goto 20
c           Both ends of a link draw the same number.
            luck = mod(mod(i + j, 30011)**2 + 7919*abs(i - j), 10007)
            if (abs(dx(l)) + abs(dy(l)) + abs(dz(l)) .eq. 2
     &          .and. luck .ge. 3362) goto 20
            nz = nz + 1
            col(nz) = j
            if (j .eq. i) then
               centre = nz
            else
               c = (0.5d0 + mod(luck, 100)/100d0)*(1 - 0.1d0*dx(l))
               val(nz) = -c
               total = total + c
            end if
   20    continue
         val(centre) = total
   30 continue
      ptr(n+1) = nz + 1
      end

c     Reads a square matrix in Matrix Market's coordinate format: real,
c     integer or pattern; general, symmetric or skew-symmetric. The
c     first pass over the file counts the rows and the second fills
c     them.
      subroutine market(name, nmax, nzmax, n, ptr, col, val, next)
      implicit none
      character*(*) name
      integer nmax, nzmax, n, ptr(nmax+1), col(nzmax), next(nmax)
      double precision val(nzmax), a, mirror
      character*256 line
      integer pass, ncols, count, i, j, k, ios
      logical values
      open (10, file=name, status='old', iostat=ios)
      if (ios .ne. 0) call fail('cannot open ' // name(1:1024))
      do 40 pass = 1, 2
         call banner(values, mirror)
         call record(line)
         n = 0
         ncols = 0
         count = -1
         read (line, *, iostat=ios) n, ncols, count
         if (ios .ne. 0 .or. n .lt. 1 .or. count .lt. 0)
     &      call fail('expected rows, columns and entries: ' // line)
         if (n .ne. ncols) call fail('the matrix is not square')
         if (n .gt. nmax) call fail('the matrix has too many rows')
         do 10 i = 1, n
            next(i) = 0
   10    continue
         do 20 k = 1, count
            call record(line)
            i = 0
            j = 0
            a = 1
            if (values) then
               read (line, *, iostat=ios) i, j, a
            else
               read (line, *, iostat=ios) i, j
            end if
            if (ios .ne. 0 .or. min(i, j) .lt. 1 .or. max(i, j) .gt. n
     &          .or. .not. (abs(a) .le. 1d300))
     &         call fail('bad entry: ' // line)
            call place(pass, i, j, a, ptr, col, val, next)
            if (mirror .ne. 0 .and. i .ne. j)
     &         call place(pass, j, i, mirror*a, ptr, col, val, next)
   20    continue
         ptr(1) = 1
         do 30 i = 1, n
            ptr(i+1) = ptr(i) + next(i)
   30    continue
         if (ptr(n+1) - 1 .gt. nzmax)
     &      call fail('the matrix has too many entries')
         rewind (10)
   40 continue
      close (10)
      call tidy(n, ptr, col, val)
      end

c     Reads the first line. values tells whether the entries have any,
c     and a(j,i) is mirror*a(i,j) unless mirror is 0.
      subroutine banner(values, mirror)
      implicit none
      logical values
      double precision mirror
      character*256 line
      integer i, ios
      read (10, '(a)', iostat=ios) line
      if (ios .ne. 0) line = ' '
      do 10 i = 1, len(line)
         if (lge(line(i:i), 'A') .and. lle(line(i:i), 'Z'))
     &      line(i:i) = char(ichar(line(i:i)) + 32)
   10 continue
      if (index(line, '%%matrixmarket') .eq. 0)
     &   call fail('the file does not start with %%MatrixMarket')
      if (index(line, 'coordinate') .eq. 0
     &    .or. index(line, 'complex') .ne. 0)
     &   call fail('expected a real matrix in coordinate format')
      values = index(line, 'pattern') .eq. 0
      mirror = 0
      if (index(line, 'symmetric') .ne. 0) mirror = 1
      if (index(line, 'skew') .ne. 0) mirror = -1
      end

c     The next line that is neither blank nor a comment.
      subroutine record(line)
      implicit none
      character*(*) line
      integer ios
   10 read (10, '(a)', iostat=ios) line
      if (ios .ne. 0) call fail('the file ends too soon')
      if (line .eq. ' ' .or. line(1:1) .eq. '%') goto 10
      end

c     Counts an entry of row i, and stores it in the second pass.
      subroutine place(pass, i, j, a, ptr, col, val, next)
      implicit none
      integer pass, i, j, ptr(*), col(*), next(*)
      double precision a, val(*)
      if (pass .eq. 2) then
         col(ptr(i) + next(i)) = j
         val(ptr(i) + next(i)) = a
      end if
      next(i) = next(i) + 1
      end

c     Sorts each row by column, and adds up repeated entries.
      subroutine tidy(n, ptr, col, val)
      implicit none
      integer n, ptr(n+1), col(*), i, j, k, l, first, nz
      double precision val(*), a
      nz = 0
      do 50 i = 1, n
         first = ptr(i)
         do 30 k = first + 1, ptr(i+1) - 1
            j = col(k)
            a = val(k)
            do 10 l = k-1, first, -1
               if (col(l) .le. j) goto 20
               col(l+1) = col(l)
               val(l+1) = val(l)
   10       continue
   20       col(l+1) = j
            val(l+1) = a
   30    continue
         ptr(i) = nz + 1
         j = 0
         do 40 k = first, ptr(i+1) - 1
            if (col(k) .eq. j) then
               val(nz) = val(nz) + val(k)
            else
               j = col(k)
               nz = nz + 1
               col(nz) = j
               val(nz) = val(k)
            end if
   40    continue
   50 continue
      ptr(n+1) = nz + 1
      end

c     Whether the text is blank or an integer, and so no file name.
      logical function number(text)
      implicit none
      character*(*) text
      integer i
      number = .true.
      do 10 i = 1, len(text)
         if (index(' +-0123456789', text(i:i)) .eq. 0) number = .false.
   10 continue
      end

      subroutine fail(why)
      implicit none
      character*(*) why
      integer last
      do 10 last = len(why), 2, -1
         if (why(last:last) .ne. ' ') goto 20
   10 continue
   20 write (*, '(2a)') 'pgmres: ', why(1:last)
      stop 1
      end
