c     What a shared loop leaves in a LOCAL array is read only in the
c     next sweep, by code that stands before the loop.
c     expect: shared
      program next
      parameter (n = 20)
      integer a(n), b(n)
      do 10 i = 1, n
         a(i) = i
   10 continue
      do 40 it = 1, 3
         do 20 i = 1, n
            b(i) = a(i) + it
   20    continue
c$       LOOP SPLIT RING
         do 30 i = 1, n
            a(i) = 2*b(n+1-i)
   30    continue
   40 continue
      print '(10i5)', b
      end
