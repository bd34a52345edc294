      subroutine blocks(n)
      do 10 i = 1, n
         if (i .gt. 2) then
   10 continue
      end do
   10 continue
      if (n .eq. 1) then
      else
      else if (n .eq. 2) then
      end if
      outer: do i = 1, n
         i = 2
         exit inner
      end do other
      cycle
      go to 20
   20 format (i5)
      write (*, 10) n
      real late
      subroutine next
      do j = 1, 2
