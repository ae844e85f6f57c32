! Distances between points, by a reduction of sections of assumed-shape arrays.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine measure(x, y, d)
    real(dp), intent(in) :: x(:, :), y(:, :)
    real(dp), intent(out) :: d(:, :)
    integer :: i, j
    do j = 1, size(y, 2)
      do i = 1, size(x, 2)
        d(i, j) = sqrt(sum((x(:, i) - y(:, j))**2))
      end do
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: x(:, :), y(:, :), d(:, :)
  integer :: n
  n = pick(1200, 53)
  allocate (x(pick(200, 37), n), y(pick(200, 37), n), d(n, n))
  call fill(x)
  call fill(y)
  call start()
  call measure(x, y, d)
  call finish()
  call report(size(d), d)
end program
