c     flags: -fconvert=big-endian -fno-sign-zero -fno-align-commons
      double precision d
      integer*1 bytes(12)
      common /packed/ i, d
      d = 1
      call peek
      x = -0.001
      print '(f5.1, e10.2, f7.3)', x, 0*x, x
      print *, sign(1.0, 0*x), 0*x
      open (8, file='order', form='unformatted')
      write (8) 258
      close (8)
      open (8, file='order', access='direct', recl=12)
      read (8, rec=1) bytes
      close (8, status='delete')
      print *, bytes
      end

      subroutine peek
      common /packed/ k(3)
      print *, k(3)
      end
