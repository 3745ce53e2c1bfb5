"""From facts and one criterion to one outcome. No I/O."""
