c     Tests that a NaN test on a running maximum is kept.
c     expect: runs
      program guard
      parameter (n = 100)
      double precision r(n), err, zero
      character*4 text
      text = '0.0'
      read (text, *) zero
      do 10 i = 1, n
   10 r(i) = zero / zero
      err = r(1)
      do 20 i = 2, n
   20 err = max(err, abs(r(i)))
      if (err .ne. err) then
         print *, 'diverged'
      else
         print *, 'finite'
      end if
      print *, isnan(err), err
      end
