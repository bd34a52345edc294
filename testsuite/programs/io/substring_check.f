c     --check allows an empty substring anywhere, but no other outside the string.
c     flags: --check
c     status: 2
c     stderr: substring_check.f:9: `s` has the substring (2:5), outside its length 4
      character*4 s
      s = 'abcd'
      n = 5
      print *, s(2:n-1), s(n+2:n)
      if (s(2:n) .eq. 'x') print *, 'not reached'
      end
