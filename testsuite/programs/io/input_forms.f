c     Fields, lists and namelist groups as people type them, with CRLF and no last newline.
c     grids: 1x1 2x2
      real r(4), m(2,0:2)
      integer k(12)
      logical t, flags(3)
      complex z
      character*6 s, names(3)
      namelist /input/ m, k, t, flags, names, s, z
      data m /6*0./, k /12*0/, flags /3*.false./, names /3*'------'/
      read (*, '(2i8,f10.3,a3)') i, j, x, s
      print *, i, j, x, s
      read (*, '(f5.2,e8.2,2p,f5.0,d9.1)') r
      print *, r
      read (*, '(bz,i4,f4.1,bn,i4,z3,l7,i9)') i, x, j, n, t, k(1)
      print *, i, x, j, n, t, k(1)
      read *, r, z, s, t
      print *, r, z, s, t
      read *, r
      print *, r
      read (*, input)
      write (*, input)
      read *, i
      read (*, input, iostat=ios)
      print *, i, ios, k(1)
      end
