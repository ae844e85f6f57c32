! A matrix product by columns, in array expressions on assumed-shape arrays.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine multiply(a, b, c)
    real(dp), intent(in) :: a(:, :), b(:, :)
    real(dp), intent(out) :: c(:, :)
    integer :: j, k
    do j = 1, size(c, 2)
      c(:, j) = 0
      do k = 1, size(a, 2)
        c(:, j) = c(:, j) + a(:, k) * b(k, j)
      end do
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: n
  n = pick(1100, 59)
  allocate (a(n, n), b(n, n), c(n, n))
  call fill(a)
  call fill(b)
  call start()
  call multiply(a, b, c)
  call finish()
  call report(size(c), c)
end program
