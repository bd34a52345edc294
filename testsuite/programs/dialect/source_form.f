c     What looks like something else: names that start with keywords,
c     digits before an H or an E, and lines that are no directives.
      real functions(2)
      real*8 d1, h
      character*2 e1, hx*3
      integer*4 data, end, call, format(2), while
      character*66 long
c$    n = omp_get_num_threads()
c$    loop = 1
c$    end if
c$    call omp_set_num_threads(2)
c$    local copies of the arrays follow
c$    copy the result back
c$omp parallel do
c$&   private(i)
c$$$  LOOP SPILT RING
      data = 1
      end = 2; call = 3   ! two statements; 'and a comment
    5 format(1) = 4
      do 10 e2 = 1, 2
   10 continue
      do 20, while = 1, 2
   20 functions(while) = while
      d1 = 1.d1
      h = 2
      e1 = '!;'
      hx = 'a''
     !b'
      long = 'to the end of the line
     &, and on'
      my_var$1 = 6
      if (data .eq. 1) then = 7
      print *, data, end, call, format(1), e2, functions, d1, h, e1
      print *, hx, my_var$1, then
      print *, long
      print 30, 1
   30 format (3h'!;, 1x2hab, "a""b", 'it''s', i
     & 2/1h )
      e n d
