"""Project builds: every variant of every shader that `shaders.toml` lists."""
