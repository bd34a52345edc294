! flags: -fopenmp
subroutine words(a, n)
  real :: a(n)
  !$omp paralel
  !$omp parallel privat(t)
  !$omp end parallel
  !$omp parallel do schedule(often)
  do i = 1, n
  end do
  !$omp single reduction(+: t)
  !$omp end single private(t)
  !$omp parallel private(a(1))
  !$omp end parallel
  !$omp parallel if (n >)
  !$omp end parallel
  !$omp parallel reduction(t
  !$omp end parallel
  !$omp declare variant (other) match (construct = {parallel})
end

subroutine nesting(n)
  !$omp do
  n = 1
  !$omp end do
  !$omp end critical
  !$omp section
  !$omp master
  if (n > 0) then
  !$omp end master
  end if
  !$omp parallel &
  n = 2
end

subroutine meanings(n)
  logical :: l
  !$omp parallel private(t) shared(t)
  !$omp end parallel
  !$omp parallel reduction(+: l)
  !$omp end parallel
  !$omp parallel num_threads(l)
  !$omp end parallel
  !$omp parallel private(/none/)
  !$omp end parallel
  !$omp do collapse(2)
  do i = 1, n
  end do
  !$omp do
  do while (l)
  end do
  !$omp atomic
end
