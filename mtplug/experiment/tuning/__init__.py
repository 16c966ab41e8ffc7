"""Finding the weights of a system from its n-best lists."""
