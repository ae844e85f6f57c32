# C = A B
context [N] -> { : N >= 1 }
domain { S[i, j] : 0 <= i, j < N; T[i, j, k] : 0 <= i, j, k < N }
read   { T[i, j, k] -> C[i, j]; T[i, j, k] -> A[i, k]; T[i, j, k] -> B[k, j] }
write  { S[i, j] -> C[i, j]; T[i, j, k] -> C[i, j] }
