"""One module for each group of requests. Each is a function from a view of a file to the protocol's answer."""
