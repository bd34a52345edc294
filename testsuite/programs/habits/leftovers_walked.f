c     expect: shared
c     Walks of a length that is read, forwards and backwards, find what
c     the last iteration left in the block's scratch array and scalars.
      program left
      parameter (n = 16)
      integer front, work, temp, back, a(n,n)
      common /c/ front(4), work(n), temp, i, back(4)
c$    SINGLECOPY a(*, SPLIT RING)
      data front, back /1, 2, 3, 4, 5, 6, 7, 8/
      read (*,*) length
      do 90 ipass = 1, 2
c$      LOOP SPLIT RING
        do 20 j = 1, n
          temp = j*j + ipass
          do 10 i = 1, n
   10       work(i) = temp + i
          do 20 i = 1, n
   20       a(i,j) = work(n+1-i)
        if (ipass .eq. 1) call dump(front, length)
        if (ipass .eq. 2) print '(13i5)', (back(k), k = 4, 5-length, -1)
   90 continue
      print *, a(1,n)
      end

      subroutine dump(x, length)
      integer x(*)
      print '(13i5)', (x(k), k = 1, length)
      end
