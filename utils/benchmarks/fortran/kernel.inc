! What every kernel includes: sizes, seeded data, a clock and a hash.
module kernel
  use iso_fortran_env, only: dp => real64, int64, error_unit
  implicit none
  integer(int64), private :: state = 1, started
contains
  ! The second size if the program has an argument.
  integer function pick(large, small)
    integer, intent(in) :: large, small
    pick = merge(small, large, command_argument_count() > 0)
  end function

  impure elemental subroutine fill(x)
    real(dp), intent(out) :: x
    state = mod(state * 48271, 2147483647_int64)
    x = real(state, dp) / 2147483647 - 0.5_dp
  end subroutine

  subroutine start()
    call system_clock(started)
  end subroutine

  subroutine finish()
    integer(int64) :: now, rate
    call system_clock(now, rate)
    write (error_unit, '(a, i0, ".", i6.6)') 'seconds ', (now - started) / rate, &
      mod(now - started, rate) * 1000000 / rate
  end subroutine

  subroutine report(n, x)
    integer, intent(in) :: n
    real(dp), intent(in) :: x(n)
    integer(int64) :: hash
    integer :: i
    hash = 0
    do i = 1, n
      hash = ieor(ishftc(hash, 7), transfer(x(i), hash))
    end do
    print '(z16.16)', hash
  end subroutine
end module
