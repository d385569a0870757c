"""hardwon beside other local memory servers."""
