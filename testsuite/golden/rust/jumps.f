c     A search that leaves two loops.
      subroutine find(a, n, key, i, j)
      integer a(n,n)
      do 20 j = 1, n
         do 10 i = 1, n
            if (a(i,j) .eq. key) go to 30
   10    continue
   20 continue
      i = 0
   30 continue
      end

c     A loop and a choice, both made of jumps.
      integer function steps(start)
      integer start
      n = start
      steps = 0
   10 if (n .eq. 1) go to 40
      if (mod(n, 2) .eq. 0) go to 20
      n = 3*n + 1
      go to 30
   20 n = n / 2
   30 steps = steps + 1
      go to 10
   40 return
      end

c     A cycle with two ways in, which needs a state.
      subroutine weave(n, x)
      if (mod(n, 2) .eq. 1) go to 20
   10 x = x + 1
   20 x = 2*x
      if (x .lt. n) go to 10
      end
