! Successive over-relaxation, on an explicit-shape array with a halo.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine relax(n, sweeps, omega, u)
    integer, intent(in) :: n, sweeps
    real(dp), intent(in) :: omega
    real(dp), intent(inout) :: u(0:n + 1, 0:n + 1)
    integer :: sweep, i, j
    do sweep = 1, sweeps
      do j = 1, n
        do i = 1, n
          u(i, j) = (1 - omega) * u(i, j) + omega / 4 * &
                    (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: u(:, :)
  integer :: n
  n = pick(1500, 70)
  allocate (u(0:n + 1, 0:n + 1))
  call fill(u)
  call start()
  call relax(n, pick(30, 9), 1.5_dp, u)
  call finish()
  call report(size(u), u)
end program
