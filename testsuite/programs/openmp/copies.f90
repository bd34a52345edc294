! What a thread's copies mean, for each kind of variable. The output is gfortran's with one thread.
! flags: -w -fopenmp
! flags: -w -fopenmp -O2
module kept
  implicit none
  integer :: calls = 0, level = 5
  !$omp threadprivate(calls)
  type pair
    integer :: a = 1, b = 2
  end type
contains
  integer function seen()
    calls = calls + 1
    seen = level
  end function

  subroutine shapes(n, a, b, s, absent)
    integer, intent(in) :: n
    real :: a(0:n), b(:)
    character(*) :: s
    integer, optional :: absent
    !$omp parallel firstprivate(a, n, s) private(b, absent)
    a(n) = -1
    b = 7
    s(1:1) = 'x'
    print *, a, lbound(a), size(b), s, len(s)
    !$omp end parallel
  end subroutine

  recursive integer function fib(n) result(f)
    integer :: n, x, y, lost
    f = n
    if (n < 2) return
    lost = 0
    !$omp task shared(x)
    x = fib(n - 1)
    lost = 100
    !$omp end task
    !$omp task shared(y) if (n > 4)
    y = fib(n - 2)
    !$omp end task
    !$omp taskwait
    f = x + y + lost
  end function
end module

program copies
  use kept
  implicit none
  integer :: i, j, k, t, last, low, high, bits(3), counts(0:2)
  integer, allocatable :: list(:), never(:)
  integer, target :: aim
  integer, pointer :: p
  real :: big, a(0:2), b(2), prod
  logical :: every, some, odd, same
  character(3) :: word
  type(pair) :: two
  !$omp declare reduction(both: pair: omp_out = pair(omp_out%a + omp_in%a, omp_out%b)) initializer(omp_priv = pair(0, 0))

  i = -1; j = -2; k = -3; t = 4
  !$omp parallel private(t, level)
  t = 9; level = 6
  do j = 1, 2
  end do
  print *, t, level, seen(), (k, k = 1, 2)
  !$omp do lastprivate(last) &
  !$omp& schedule(static, 2)
  do i = 1, 5
    last = i*i
  end do
  !$omp end do nowait
  !$omp end parallel
  print *, i, j, k, t, level, last, calls

  ! Each term is lost on the total, but not on a fresh accumulator.
  big = 2.0**24; prod = 2; low = 3; high = -9; bits = [7, 8, 1]; counts = 1
  every = .true.; some = .false.; odd = .true.; same = .false.
  !$omp parallel do reduction(+: big, counts) reduction(*: prod) reduction(min: low) reduction(max: high), &
  !$omp reduction(.and.: every) reduction(.or.: some) reduction(.neqv.: odd) reduction(.eqv.: same) &
  !$omp reduction(ieor: bits)
  do i = 1, 4
    big = big + 1; prod = prod*i; low = min(low, i + 5); high = max(high, -i)
    counts(mod(i, 3)) = counts(mod(i, 3)) + 1
    every = every .and. i < 4; some = some .or. i == 2; odd = odd .neqv. i > 1; same = same .eqv. i > 1
    bits(2) = ieor(bits(2), i)
  end do
  print *, big, prod, low, high, counts, every, some, odd, same, bits

  list = [1, 2, 3]; aim = 1; p => aim; two%a = 5
  !$omp parallel firstprivate(list, p, two) private(never)
  list(1) = 9; p = 2; nullify(p); two%b = 7
  print *, list, allocated(never), two
  allocate (never(2))
  !$omp end parallel
  !$omp parallel sections private(list) reduction(+: t)
  !$omp section
  list = 0; t = t + size(list)
  !$omp section
  print *, t
  !$omp end parallel sections
  print *, list, allocated(never), associated(p), aim, two, t

  a = 1; b = 2; word = 'abc'
  call shapes(2, a, b, word)
  print *, a, b, word

  !$omp parallel default(firstprivate) shared(low)
  !$omp single
  t = t + 1; low = fib(9)
  !$omp end single
  !$omp workshare
  a = t
  !$omp end workshare
  !$omp end parallel
  !$omp target map(tofrom: high) map(from: b(1:2))
  t = 0; high = 8; b = 3
  !$omp end target
  !$omp simd collapse(2) safelen(4)
  do j = 1, 2
    do i = 1, 2
      a(i) = a(i) + j
    end do
  end do
  !$omp target teams distribute parallel do map(tofrom: counts)
  do k = 0, 2
    counts(k) = k
  end do
  print *, t, low, high, a, b, i, j, k, counts

  !$omp parallel firstprivate(t)
  block
    t = t + 1
    print *, t
  end block
  !$omp parallel do reduction(both: two)
  do i = 1, 3
    two%a = two%a + i
  end do
  !$omp simd reduction(inscan, +: t)
  do i = 0, 2
    t = t + i
    !$omp scan inclusive(t)
    counts(i) = t
  end do
  print *, t, two, counts
end program
