c     An error that is not handled names its line, and what was printed before it is kept.
c     status: 2
c     stderr: error_line.f:6: End of file (unit 5, file 'stdin')
c     grids: 1x1 2x3
      print *, 'before'
      read *, n
      print *, 'after'
      end
