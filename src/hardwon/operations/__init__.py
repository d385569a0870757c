"""What hardwon can be asked to do: each operation one typed function, shared by every entry point."""
