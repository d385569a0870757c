"""The `hardwon-hook` executable."""
