"""The observers that several adapters share. Each turns one kind of call into events."""
