"""A file -> upright pixels, capture time and position."""
