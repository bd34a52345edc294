c     Tests EXITSTAT of a command that a signal ends.
      program status
      k = -7
      call execute_command_line('kill -9 $$', exitstat=k)
      print *, k
      end
