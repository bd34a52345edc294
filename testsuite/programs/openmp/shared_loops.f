c     Marked loops are shared out: in a region, orphaned, with a scratch
c     block, with turns, and under our own directives. None has a race.
c     expect: shared
c     flags: -fopenmp
c     flags: -fopenmp -O2 --check
c     stats: shared_iterations >= 180
      program marked
      parameter (n = 12, m = 60)
      integer a(n,m), b(m), hist(0:3), next(m), w(n)
      common /heap/ base, e(n)
c$omp threadprivate(/heap/)
c$oxy SINGLECOPY b(SCATTER RING)
      data hist /4*0/
      base = 2
      total = 1
      count = 0
C$OMP PARALLEL DEFAULT(SHARED) COPYIN(/heap/) PRI
C$OMP&VATE(it) REDUCTION(+:total)                                       00000010
*$omp0do schedule(dynamic, 4) private(w) ! a comment
      do 20 j = 1, m
         do 10 i = 1, n
   10    w(1 + mod(5*i, n)) = i + j
         do 20 i = 1, n
   20 a(i,j) = w(i)
      do 30 it = 1, 2
   30 call smooth(a, n, m)
!$omp do
c$oxy LOOP SCATTER RING
      do 40 j = 1, m
         b(j) = a(n,j)
         total = total + b(j)
c$omp atomic
         hist(mod(b(j), 4)) = hist(mod(b(j), 4)) + 1
   40 continue
c$omp enddo nowait
c$omp barrier
c$omp master
      k = 0
c$omp end master
c$omp end parallel
c$omp parallel do ordered
      do 50 j = 1, m
         next(j) = 0
c$omp critical (counting)
         count = count + mod(b(j), 3)
c$omp end critical (counting)
c$omp ordered
         if (mod(j, 20) .eq. 0) print *, j, b(j)
c$omp end ordered
   50 continue
      print *, total, count, hist, k, next(m)
      end

      subroutine smooth(a, ld, m)
      parameter (n = 12)
      integer a(ld,m)
      common /heap/ base, e(n)
c$omp threadprivate(/heap/)
c$omp do
      do 20 j = 1, m
         do 10 i = 1, n
   10    e(i) = a(i,j)*base
         do 20 i = 2, n
   20 a(i,j) = mod(int(e(i) + e(i-1)), 101)
      end
