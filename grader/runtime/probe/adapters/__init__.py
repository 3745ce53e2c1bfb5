"""One adapter for each library. A new file here is found by itself: see `Adapter`."""
