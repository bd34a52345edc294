! Coarrays on one image: cobounds, atomics, locks and events.
! flags: -fcoarray=single
program one_image
  use iso_fortran_env
  implicit none
  real :: field(4)[2:3, -1:*]
  integer(atomic_int_kind) :: counter[*]
  type(lock_type) :: door[*]
  type(event_type) :: bell[*]
  integer :: old, now, rings, status
  logical :: is_taken

  print *, lcobound(field), ucobound(field), this_image(field), ucobound(field, 1)
  print *, image_index(field, [2, -1]), image_index(field, [3, -1])
  call atomic_define(counter[1], 5)
  call atomic_add(counter, 2)
  call atomic_fetch_or(counter, 8, old)
  call atomic_ref(now, counter, stat=status)
  print *, old, now, status
  call atomic_cas(counter, old, 15, 3)
  call atomic_cas(counter, now, 15, 4)
  print *, old, now, counter
  lock (door, acquired_lock=is_taken)
  unlock (door)
  call event_query(bell, old)
  event post (bell)
  event post (bell[1])
  event wait (bell)
  call event_query(bell, rings)
  print *, is_taken, rings - old
end program
