! Gray-Scott reaction and diffusion on a cylinder, in whole-array statements alone: CSHIFT round
! it, EOSHIFT along it, WHERE, COUNT and MAXLOC, with the arrays cut both ways.
! expect: shared
PROGRAM SPOTS
  IMPLICIT NONE
  INTEGER, PARAMETER :: M = 67, N = 79, NSTEP = 120
  DOUBLE PRECISION, PARAMETER :: DU = 0.16D0, DV = 0.08D0, FEED = 0.035D0, KILL = 0.06D0
  DOUBLE PRECISION, DIMENSION(M,N) :: U, V, RATE, DOSE
!$OXY SINGLECOPY U(SPLIT ROWWISE, SPLIT COLWISE), V(SPLIT ROWWISE, SPLIT COLWISE), &
!$OXY            RATE(SPLIT ROWWISE, SPLIT COLWISE), DOSE(SPLIT ROWWISE, SPLIT COLWISE)
  INTEGER :: I, J, ISTEP, PEAK(2)

  FORALL (I = 1:M, J = 1:N) RATE(I,J) = MOD((I/6)*(J/5 + 2) + J/5, 7) + 1.0D-4*(I + 3*J)
  WHERE (RATE < 1)
    U = 0.5D0
    V = 0.25D0 + RATE
  ELSEWHERE
    U = 1
    V = 0
  END WHERE
  DOSE = 0

  DO ISTEP = 1, NSTEP
    RATE = U*V**2
    U = U + DU*(CSHIFT(U, 1, 2) + CSHIFT(U, -1, 2) + EOSHIFT(U, 1, 1.0D0, 1) &
              + EOSHIFT(U, -1, 1.0D0, 1) - 4*U) - RATE + FEED*(1 - U)
    V = V + DV*(CSHIFT(V, SHIFT=1, DIM=2) + CSHIFT(V, SHIFT=-1, DIM=2) + EOSHIFT(V, 1) &
              + EOSHIFT(V, -1) - 4*V) + RATE - (FEED + KILL)*V
    WHERE (V > 0.3D0)
      DOSE = DOSE + V
    ELSEWHERE (V < 0.05D0)
      DOSE = 0.9D0*DOSE
    END WHERE
    IF (MOD(ISTEP, 24) == 0) THEN
      PEAK = MAXLOC(V)
      WRITE (*,'(I4,2I4,I6,3ES16.7)') ISTEP, PEAK, COUNT(V > 0.2D0), U(PEAK(1),PEAK(2)), MAXVAL(V), SUM(V)
      V = CSHIFT(V, ISTEP/3, DIM=2)        ! a twist, in the end by more than a PE's width
      U = CSHIFT(U, ISTEP/3, DIM=2)
    END IF
  END DO

  WRITE (*,'(A,2I4,ES16.7)') 'largest dose', MAXLOC(DOSE), SUM(DOSE, MASK=U < 0.5D0)
  WRITE (*,'(A,2ES16.7)') 'diagonal match', SUM(V*CSHIFT(CSHIFT(V, 2, 1), -3, 2)), SUM(U*EOSHIFT(V, 5, DIM=2))
  WRITE (*,'(20I3)') COUNT(V > 0.2D0, DIM=1)
END PROGRAM SPOTS
