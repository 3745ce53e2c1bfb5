"""The probe: it records a notebook's calls to data, model and plotting libraries as a trace.

`adapters/` says what to watch in each library, `observers/` turns calls into events, and
`targets` puts the two together.
"""
