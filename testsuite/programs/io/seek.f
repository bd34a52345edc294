c     FSEEK and FTELL.
      character*3 s
      open (10, status='scratch')
      write (10, '(a)') 'one', 'two', 'three'
      print *, ftell(10), ftell(11)
      call fseek(10, 4, 0)
      read (10, '(a)') s
      print *, s, ftell(10)
      call fseek(10, -7, 1, ios)
      read (10, '(a)') s
      print *, s, ios, ftell(10)
      call fseek(10, -4, 2)
      read (10, '(a2)', advance='no') s
      print *, s, ftell(10)
      call fseek(10, -1, 0, ios)
      print *, ios

      open (12, status='scratch', access='stream')
      write (12) 1, 2, 3
      call fseek(12, 4, 0)
      write (12) 7
      call fseek(12, 0, 0)
      read (12) i, j, k
      print *, i, j, k
      call show(12)
      end

      subroutine show(n)
      call ftell(n, k)
      print *, k
      end
