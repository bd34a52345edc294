! What was read through a pointer is not read again once another pointer has freed it.
! flags: -O2
module lists
  implicit none
  type link
    integer :: key
    type(link), pointer :: next
  end type
contains
  subroutine push(head, key)
    type(link), pointer, intent(inout) :: head
    integer, intent(in) :: key
    type(link), pointer :: new
    allocate (new, source=link(key, head))
    head => new
  end subroutine
end module

program freed_link
  use lists
  implicit none
  integer :: round
  do round = 1, 2
    block
      type(link), pointer :: head, at
      nullify (head)
      call push(head, round)
      at => head
      call push(at%next, 2*round)
      at => head
      if (associated(at%next)) then
        head => at%next
        deallocate (at)
        at => head
      end if
      call push(at%next, 3*round)
      print '(2i3)', at%key, head%next%key
      deallocate (head%next)
      deallocate (head)
    end block
  end do
end program
