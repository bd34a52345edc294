c     PAUSE goes on after "go", and otherwise stops.
c     stderr: PAUSE 12
      pause 12
      print *, 'resumed'
      pause 'again'
      print *, 'not reached'
      end
