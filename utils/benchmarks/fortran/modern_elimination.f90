! Gaussian elimination in sections of an allocatable argument.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine eliminate(a)
    real(dp), allocatable, intent(inout) :: a(:, :)
    integer :: j, k, n
    n = size(a, 1)
    do k = 1, n - 1
      a(k + 1:n, k) = a(k + 1:n, k) / a(k, k)
      do concurrent(j=k + 1:n)
        a(k + 1:n, j) = a(k + 1:n, j) - a(k + 1:n, k) * a(k, j)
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
  n = pick(1300, 71)
  allocate (a(n, n))
  call fill(a)
  do i = 1, n
    a(i, i) = n
  end do
  call start()
  call eliminate(a)
  call finish()
  call report(size(a), a)
end program
