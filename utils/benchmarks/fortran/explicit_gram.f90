! A transposed product by inner products, on explicit-shape arrays.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine gram(m, n, a, b, c)
    integer, intent(in) :: m, n
    real(dp), intent(in) :: a(m, n), b(m, n)
    real(dp), intent(out) :: c(n, n)
    real(dp) :: total
    integer :: i, j, k
    do j = 1, n
      do i = 1, n
        total = 0
        do k = 1, m
          total = total + a(k, i) * b(k, j)
        end do
        c(i, j) = total
      end do
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: a(:, :), b(:, :), c(:, :)
  integer :: m, n
  m = pick(900, 50)
  n = pick(700, 61)
  allocate (a(m, n), b(m, n), c(n, n))
  call fill(a)
  call fill(b)
  call start()
  call gram(m, n, a, b, c)
  call finish()
  call report(size(c), c)
end program
