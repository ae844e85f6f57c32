! Cholesky's factorisation by columns, on an explicit-shape array.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine factorise(n, lda, a)
    integer, intent(in) :: n, lda
    real(dp), intent(inout) :: a(lda, n)
    integer :: i, j, k
    do j = 1, n
      do k = 1, j - 1
        do i = j, n
          a(i, j) = a(i, j) - a(i, k) * a(j, k)
        end do
      end do
      a(j, j) = sqrt(a(j, j))
      do i = j + 1, n
        a(i, j) = a(i, j) / a(j, j)
      end do
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: a(:, :)
  integer :: n, i
  n = pick(1500, 75)
  allocate (a(n + 3, n))
  call fill(a)
  do i = 1, n
    a(i, i) = n
  end do
  call start()
  call factorise(n, n + 3, a)
  call finish()
  call report(size(a), a)
end program
