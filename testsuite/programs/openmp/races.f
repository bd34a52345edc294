c     A data race gives the result of one thread, and the run names it.
c     expect: shared
c     flags: -fopenmp
c     stderr: races.f:15: data race: every iteration writes the shared t
c     stderr: races.f:20: data race: iteration j = 3 reads a(2), which
c     stderr: races.f:23: data race: iteration j = 21 writes b(2), which
      program races
      parameter (m = 40)
      integer a(m), b(m), ix(m), t
c$omp parallel do
      do 10 j = 1, m
         b(j) = 0
   10 ix(j) = 1 + mod(j, 20)
      t = 0
c$omp parallel do
      do 20 j = 1, m
         t = j*j
   20 a(j) = t + 1
      print *, t
c$omp parallel do
      do 30 j = 2, m
   30 a(j) = a(j) + a(j-1)
c$omp parallel do
      do 40 j = 1, m
   40 b(ix(j)) = a(j)
      print *, b
      end
