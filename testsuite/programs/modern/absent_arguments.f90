! An absent optional dummy counts as left out of an intrinsic. A child `READ` meets the end of its record.
module words
  type word
    character(:), allocatable :: text
  contains
    procedure :: take
    generic :: read(formatted) => take
  end type
contains
  subroutine take(self, unit, iotype, v_list, iostat, iomsg)
    class(word), intent(inout) :: self
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    character :: letter
    self%text = ''
    do while (len(self%text) < 20)
      read (unit, '(a)', iostat=iostat) letter
      if (iostat /= 0) exit
      self%text = self%text//letter
    end do
    if (is_iostat_eor(iostat)) iostat = 0
  end subroutine
end module

program absent_arguments
  use words
  implicit none
  type(word) :: w
  integer :: length = -1

  call report([4, 9, 2])
  call report([4, 9, 2], [.true., .false., .true.], .true., 7, 1, length)
  print *, length
  open (10, status='scratch')
  write (10, '(a)') 'seven'
  rewind (10)
  read (10, '(dt)') w
  print *, w%text, len(w%text)
contains
  subroutine report(a, mask, back, extra, dim, length)
    integer, intent(in) :: a(:)
    logical, intent(in), optional :: mask(:), back
    integer, intent(in), optional :: extra, dim
    integer, intent(out), optional :: length
    print *, sum(a, mask=mask), maxloc(a, mask=mask), index('abab', 'b', back), max(1, 2, extra)
    print *, eoshift(a, 1, extra, dim), cshift(a, 1, dim), cmplx(1, extra)
    call get_environment_variable('NO SUCH NAME', length=length)
  end subroutine
end program
