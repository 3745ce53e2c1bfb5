"""Stills of interactive charts, since a report runs no script."""
