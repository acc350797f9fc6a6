"""What numba's compiler and cache lack. This and `kernel` alone use its private API."""
