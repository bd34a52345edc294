! The intrinsic module, on the C library's functions for x86-64.
!
! Each PE has flags of its own. The TARGET in the procedures that touch them keeps the program on one PE.
module ieee_exceptions
  implicit none
  private :: fetestexcept, feclearexcept, fesetexcept, fegetenv, fesetenv, all_flags, enter, leave
  private :: fegetexcept, feenableexcept, fedisableexcept
  type ieee_flag_type
    integer, private :: bit
  end type
  type ieee_status_type
    integer, private :: environment(8)
  end type
  type(ieee_flag_type), parameter :: ieee_invalid = ieee_flag_type(1), ieee_divide_by_zero = ieee_flag_type(4)
  type(ieee_flag_type), parameter :: ieee_overflow = ieee_flag_type(8), ieee_underflow = ieee_flag_type(16)
  type(ieee_flag_type), parameter :: ieee_inexact = ieee_flag_type(32)
  type(ieee_flag_type), parameter :: ieee_usual(3) = [ieee_overflow, ieee_divide_by_zero, ieee_invalid]
  type(ieee_flag_type), parameter :: ieee_all(5) = [ieee_usual, ieee_underflow, ieee_inexact]
  integer, parameter :: all_flags = 61
  intrinsic :: ieee_support_flag, ieee_support_halting
  interface
    pure integer function fegetexcept() bind(c)
    end function
    pure subroutine feenableexcept(bits) bind(c)
      integer, value :: bits
    end subroutine
    pure subroutine fedisableexcept(bits) bind(c)
      integer, value :: bits
    end subroutine
    pure integer function fetestexcept(bits) bind(c)
      integer, value :: bits
    end function
    pure subroutine feclearexcept(bits) bind(c)
      integer, value :: bits
    end subroutine
    pure subroutine fesetexcept(bits) bind(c)
      integer, value :: bits
    end subroutine
    subroutine fegetenv(environment) bind(c)
      integer, intent(out) :: environment(8)
    end subroutine
    subroutine fesetenv(environment) bind(c)
      integer, intent(in) :: environment(8)
    end subroutine
  end interface
contains
  elemental subroutine ieee_get_flag(flag, flag_value)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(out), target :: flag_value
    flag_value = fetestexcept(flag%bit) /= 0
  end subroutine
  elemental subroutine ieee_set_flag(flag, flag_value)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(in), target :: flag_value
    if (flag_value) then
      call fesetexcept(flag%bit)
    else
      call feclearexcept(flag%bit)
    end if
  end subroutine
  elemental subroutine ieee_get_halting_mode(flag, halting)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(out), target :: halting
    halting = iand(fegetexcept(), flag%bit) /= 0
  end subroutine
  elemental subroutine ieee_set_halting_mode(flag, halting)
    type(ieee_flag_type), intent(in) :: flag
    logical, intent(in), target :: halting
    if (halting) then
      ! One that is raised already would halt the x87 unit.
      call feclearexcept(flag%bit)
      call feenableexcept(flag%bit)
    else
      call fedisableexcept(flag%bit)
    end if
  end subroutine
  subroutine ieee_get_status(status_value)
    type(ieee_status_type), intent(out), target :: status_value
    call fegetenv(status_value%environment)
  end subroutine
  subroutine ieee_set_status(status_value)
    type(ieee_status_type), intent(in), target :: status_value
    call fesetenv(status_value%environment)
  end subroutine
  ! These two stand round each procedure that gets or sets a flag or a mode. It starts with quiet flags, and its caller
  ! gets back its own modes and the flags of both.
  subroutine enter(environment)
    integer, intent(out) :: environment(8)
    call fegetenv(environment)
    call feclearexcept(all_flags)
  end subroutine
  subroutine leave(environment)
    integer, intent(in) :: environment(8)
    integer :: raised
    raised = fetestexcept(all_flags)
    call fesetenv(environment)
    call fesetexcept(raised)
  end subroutine
end module
