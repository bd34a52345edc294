c     Each routine calls the next twice, with other arguments each time,
c     so there are 2**29 paths of calls. The build ends only if it does
c     not go down them all. The loop still needs no symbol handler: w and
c     c are scratch space, total is a sum, and a call keeps to its column.
c     expect: shared
c     flags: -O2
c     flags: --auto
c     stats: symbol_handler_runs <= 0
      program tree
      integer a(12,90), w(200), c(12), total
      common /work/ c
      common /sums/ total
c$    SINGLECOPY a(*, SPLIT RING)
      total = 0
c$    LOOP SPLIT RING
      do j = 1, 90
         do i = 1, 12
            a(i,j) = i*j
         end do
      end do
c$    LOOP SPLIT RING REDUCE(SUM: total)
      do j = 2, 90
         call s1(a(1,j), w, 12, j)
      end do
      print *, total, (a(1,j), a(12,j), j = 1, 90, 11)
      end
      subroutine s1(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 1; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s2(x, w(3), n, key/2 + 1)
      if (mod(key, 2) .eq. 1) call s2(x, w(5), n, key + 1)
      end
      subroutine s2(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 2; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s3(x, w(3), n, key/2 + 2)
      if (mod(key, 2) .eq. 1) call s3(x, w(6), n, key + 2)
      end
      subroutine s3(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 3; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s4(x, w(3), n, key/2 + 3)
      if (mod(key, 2) .eq. 1) call s4(x, w(7), n, key + 0)
      end
      subroutine s4(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 4; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s5(x, w(3), n, key/2 + 4)
      if (mod(key, 2) .eq. 1) call s5(x, w(4), n, key + 1)
      end
      subroutine s5(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 5; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s6(x, w(3), n, key/2 + 5)
      if (mod(key, 2) .eq. 1) call s6(x, w(5), n, key + 2)
      end
      subroutine s6(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 6; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s7(x, w(3), n, key/2 + 6)
      if (mod(key, 2) .eq. 1) call s7(x, w(6), n, key + 0)
      end
      subroutine s7(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 7; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s8(x, w(3), n, key/2 + 7)
      if (mod(key, 2) .eq. 1) call s8(x, w(7), n, key + 1)
      end
      subroutine s8(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 8; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s9(x, w(3), n, key/2 + 8)
      if (mod(key, 2) .eq. 1) call s9(x, w(4), n, key + 2)
      end
      subroutine s9(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 9; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s10(x, w(3), n, key/2 + 9)
      if (mod(key, 2) .eq. 1) call s10(x, w(5), n, key + 0)
      end
      subroutine s10(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 10; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s11(x, w(3), n, key/2 + 10)
      if (mod(key, 2) .eq. 1) call s11(x, w(6), n, key + 1)
      end
      subroutine s11(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 11; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s12(x, w(3), n, key/2 + 11)
      if (mod(key, 2) .eq. 1) call s12(x, w(7), n, key + 2)
      end
      subroutine s12(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 12; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s13(x, w(3), n, key/2 + 12)
      if (mod(key, 2) .eq. 1) call s13(x, w(4), n, key + 0)
      end
      subroutine s13(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 13; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s14(x, w(3), n, key/2 + 13)
      if (mod(key, 2) .eq. 1) call s14(x, w(5), n, key + 1)
      end
      subroutine s14(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 14; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s15(x, w(3), n, key/2 + 14)
      if (mod(key, 2) .eq. 1) call s15(x, w(6), n, key + 2)
      end
      subroutine s15(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 15; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s16(x, w(3), n, key/2 + 15)
      if (mod(key, 2) .eq. 1) call s16(x, w(7), n, key + 0)
      end
      subroutine s16(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 16; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s17(x, w(3), n, key/2 + 16)
      if (mod(key, 2) .eq. 1) call s17(x, w(4), n, key + 1)
      end
      subroutine s17(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 17; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s18(x, w(3), n, key/2 + 17)
      if (mod(key, 2) .eq. 1) call s18(x, w(5), n, key + 2)
      end
      subroutine s18(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 18; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s19(x, w(3), n, key/2 + 18)
      if (mod(key, 2) .eq. 1) call s19(x, w(6), n, key + 0)
      end
      subroutine s19(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 19; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s20(x, w(3), n, key/2 + 19)
      if (mod(key, 2) .eq. 1) call s20(x, w(7), n, key + 1)
      end
      subroutine s20(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 20; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s21(x, w(3), n, key/2 + 20)
      if (mod(key, 2) .eq. 1) call s21(x, w(4), n, key + 2)
      end
      subroutine s21(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 21; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s22(x, w(3), n, key/2 + 21)
      if (mod(key, 2) .eq. 1) call s22(x, w(5), n, key + 0)
      end
      subroutine s22(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 22; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s23(x, w(3), n, key/2 + 22)
      if (mod(key, 2) .eq. 1) call s23(x, w(6), n, key + 1)
      end
      subroutine s23(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 23; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s24(x, w(3), n, key/2 + 23)
      if (mod(key, 2) .eq. 1) call s24(x, w(7), n, key + 2)
      end
      subroutine s24(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 24; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s25(x, w(3), n, key/2 + 24)
      if (mod(key, 2) .eq. 1) call s25(x, w(4), n, key + 0)
      end
      subroutine s25(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 25; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s26(x, w(3), n, key/2 + 25)
      if (mod(key, 2) .eq. 1) call s26(x, w(5), n, key + 1)
      end
      subroutine s26(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 26; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s27(x, w(3), n, key/2 + 26)
      if (mod(key, 2) .eq. 1) call s27(x, w(6), n, key + 2)
      end
      subroutine s27(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 27; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s28(x, w(3), n, key/2 + 27)
      if (mod(key, 2) .eq. 1) call s28(x, w(7), n, key + 0)
      end
      subroutine s28(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 28; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s29(x, w(3), n, key/2 + 28)
      if (mod(key, 2) .eq. 1) call s29(x, w(4), n, key + 1)
      end
      subroutine s29(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 29; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      if (mod(key, 2) .eq. 0) call s30(x, w(3), n, key/2 + 29)
      if (mod(key, 2) .eq. 1) call s30(x, w(5), n, key + 2)
      end
      subroutine s30(x, w, n, key)
      integer x(n), w(*), c(12), total
      common /work/ c /sums/ total
      do i = 1, n; w(i) = x(i) + 30; c(i) = mod(w(i), 7); end do
      do i = 1, n; x(i) = w(n+1-i) - c(i); end do
      total = total + c(n)
      end
