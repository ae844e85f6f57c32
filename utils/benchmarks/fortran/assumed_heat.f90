! Explicit heat diffusion, in array expressions on assumed-shape arrays.
include 'kernel.inc'

module subject
  use kernel, only: dp
  implicit none
contains
  subroutine diffuse(steps, u, v)
    integer, intent(in) :: steps
    real(dp), intent(inout) :: u(:, :), v(:, :)
    integer :: step, m, n
    m = size(u, 1)
    n = size(u, 2)
    do step = 1, steps
      v(2:m - 1, 2:n - 1) = 0.25_dp * (u(1:m - 2, 2:n - 1) + u(3:m, 2:n - 1) + &
                                       u(2:m - 1, 1:n - 2) + u(2:m - 1, 3:n))
      u(2:m - 1, 2:n - 1) = v(2:m - 1, 2:n - 1)
    end do
  end subroutine
end module

program main
  use kernel
  use subject
  implicit none
  real(dp), allocatable :: u(:, :), v(:, :)
  integer :: n
  n = pick(2000, 67)
  allocate (u(n, n), v(n, n))
  call fill(u)
  v = 0
  call start()
  call diffuse(pick(60, 7), u, v)
  call finish()
  call report(size(u), u)
end program
