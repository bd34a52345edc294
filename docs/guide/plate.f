c     A square plate with one hot edge warms up. Plain Fortran 77.
      program plate
      implicit none
      integer n
      parameter (n = 1024)
      double precision t(n,n), tnew(n,n), change
      integer i, j, step, steps

      read (*,*) steps
      do 10 j = 1, n
      do 10 i = 1, n
         t(i,j) = 0
         if (i .eq. 1) t(i,j) = 100
   10 continue

      do 40 step = 1, steps
         do 20 j = 2, n-1
         do 20 i = 2, n-1
            tnew(i,j) = (t(i-1,j) + t(i+1,j) + t(i,j-1) + t(i,j+1)) / 4
   20    continue
         change = 0
         do 30 j = 2, n-1
         do 30 i = 2, n-1
            change = max(change, abs(tnew(i,j) - t(i,j)))
            t(i,j) = tnew(i,j)
   30    continue
   40 continue

      write (*,'(a,f10.6)') 'last change    ', change
      write (*,'(a,f10.6)') 'near the edge  ', t(3,n/2)
      end
