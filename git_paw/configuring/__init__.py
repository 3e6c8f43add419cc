"""Which config applies, what of it needs approval, and writing it."""
