"""Times the standard workloads in vmapcheck, PyTorch, JAX and MLX. docs/peers.md has the method."""
