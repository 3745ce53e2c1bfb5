"""The grader's end of the bridge: starts pytest, and relays its questions to the kernel."""
