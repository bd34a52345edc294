c     status: 2
c     stderr: Only DECIMAL='POINT' is supported
      character*5 mark
      mark = 'comma'
      open (10, status='scratch', decimal=mark)
      end
