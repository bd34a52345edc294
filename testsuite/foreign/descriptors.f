c     C descriptors, in both directions, and a small struct.
      module crossing
      use iso_c_binding
      type, bind(c) :: weight
        real :: grams
      end type
      interface
        type(weight) function doubled(w) bind(c)
        import
        type(weight), value :: w
        end function
        subroutine describe(a) bind(c)
        type(*) :: a(..)
        end subroutine
        subroutine spell(s) bind(c)
        character(*) :: s
        end subroutine
        subroutine make(a, text) bind(c)
        real(8), allocatable :: a(:, :)
        character(:), allocatable, optional :: text
        end subroutine
        subroutine call_back() bind(c)
        end subroutine
      end interface
      contains
      subroutine served(a, p) bind(c)
      integer :: a(0:)
      integer, pointer :: p(:)
      print *, lbound(a), a, is_contiguous(a), associated(p)
      allocate (p(-1:1), source=sum(a))
      end subroutine
      end module

      use crossing
      integer k(4, 3)
      complex z
      real(8), allocatable :: a(:, :)
      character(:), allocatable :: text
      k = reshape([(i, i = 1, 12)], [4, 3])
      z = 0
      call describe(k(4:1:-2, 2:))
      call describe(z)
      call spell('seven')
      call make(a)
      deallocate (a)
      call make(a, text)
      print *, lbound(a), ubound(a), a, text, len(text)
      print *, doubled(weight(1.25))
      call call_back
      end
