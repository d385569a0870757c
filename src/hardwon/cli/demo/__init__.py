"""The stories that `hardwon demo` tells. Every reply in them comes from the real server or the real hook."""
