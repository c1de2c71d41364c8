"""What the reader can move: one module for each kind of control, and the grid of their settings."""
