c     expect: shared
c     Each iteration sets the first element of the next column, by a
c     subscript from a real. The next divides by that element, or counts
c     down from it, and would crash or never end without it.
      program starve
      parameter (n = 12)
      integer a(n,n)
c$    SINGLECOPY a(*, SPLIT RING)
      x = n + 1
      do 90 ipass = 1, 2
c$      LOOP SPLIT RING
        do 10 j = 1, n
        do 10 i = 1, n
   10     a(i,j) = i - 1
        a(1,1) = 5
c$      LOOP SPLIT RING
        do 20 j = 1, n - 1
          if (ipass .eq. 1) a(2,j) = 1000/a(1,j)
          if (ipass .eq. 2) a(2,j) = halvings(a(1,j))
   20     a(int(x),j) = 3*j
        print '(12i5)', (a(2,j), j = 1, n)
   90 continue
      end

      function halvings(first)
      integer first
      halvings = 0
      k = first
   10 if (iand(k,1) .eq. 1) return
      halvings = halvings + 1
      k = ishft(k,-1)
      go to 10
      end
