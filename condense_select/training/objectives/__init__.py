"""What can be trained, and to what end. `loop.train` runs any of them."""
