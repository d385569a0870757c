"""The pages of `hardwon ui`. They parse a request, call an operation and format its result."""
