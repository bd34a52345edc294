c     Namelist output of a long array breaks lines where gfortran does.
      real a(14)
      namelist /g/ a
      do i=1,14
      a(i)=i
      end do
      write(*,g)
      end
