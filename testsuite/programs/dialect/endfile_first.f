c     A unit that ENDFILE connects takes its form from its first transfer.
      endfile 8
      rewind 8
      read (8, end=10) n
      print *, 'not reached'
   10 rewind 8
      write (8) 42
      rewind 8
      read (8) n
      print *, n
      close (8, status='delete')
      end
