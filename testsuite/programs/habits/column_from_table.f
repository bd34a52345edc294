c     A column from a table lies past the last, or before the first, and
c     the row brings the element back into the array.
      program back
      parameter (n = 9)
      integer a(n,n), b(n,3,n), late(n), early(n), r(n), s(n), t(n)
c$    SINGLECOPY a(SCATTER(2) RING, *), b(*, *, SPLIT RING)
c$    LOOP SPLIT RING
      do 10 j = 1, n
      do 10 i = 1, n
        a(i,j) = i + 10*j
      do 10 k = 1, 3
   10   b(i,k,j) = i + 10*j + 100*k
      do 20 i = 1, n
        late(i) = n + 1 - mod(i,2)
   20   early(i) = mod(i,4)/3
c$    LOOP SPLIT RING
      do 30 i = 1, n
   30   r(i) = a(i-n, late(late(i)-2))
c$    LOOP SPLIT RING
      do 40 i = 1, n
   40   s(i) = a(i+n, early(early(i)+1))
c$    LOOP SPLIT RING
      do 50 i = 1, n
   50   t(i) = b(i, -1, late(late(i)-2))
      print '(9i5)', r, s, t
c$    LOOP SPLIT RING
      do 60 i = 1, n
   60   a(i-n, late(late(i)-2)) = -i
      print '(9i5)', a
      end
